//! From the words of `CRANECL_DEVICE` to profiles.

use super::{Profile, clinfo, file};
use std::io::Read;
use std::path::Path;

pub const MAX_DEVICES: usize = 16;
const MAX_FILE_BYTES: u64 = 4 << 20;
const STAND_INS: [(&str, &str); 3] = [
    ("gpu", include_str!("built_in/gpu.toml")),
    ("mobile-gpu", include_str!("built_in/mobile-gpu.toml")),
    ("minimal", include_str!("built_in/minimal.toml")),
];
pub const BUILT_IN_NAMES: &str = "cpu, gpu, mobile-gpu or minimal";

pub fn built_in(name: &str) -> Option<Profile> {
    let stand_in = STAND_INS.iter().find(|(own, _)| *own == name).map(|(_, text)| {
        file::parse(text).and_then(|keys| file::read(&keys)).expect("a built-in profile is valid").profile
    });
    stand_in.or_else(|| (name == "cpu").then(Profile::cpu))
}

/// The profiles that a list names. `say` is told what each has lost.
pub fn profiles(list: &str, say: impl Fn(String)) -> Result<Vec<Profile>, String> {
    let words = Vec::from_iter(list.split(',').map(str::trim));
    if words.len() > MAX_DEVICES {
        return Err(format!("there can be {MAX_DEVICES} devices at most"));
    }
    let profile = |word: &str| {
        let Some(profile) = built_in(word) else {
            let reading = from_file(word).map_err(|error| format!("{word:?}: {error}"))?;
            reading.notes.iter().for_each(|note| say(format!("device {word:?}: {note}")));
            return Ok(reading.profile);
        };
        Ok(profile)
    };
    words.into_iter().map(profile).collect()
}

fn from_file(word: &str) -> Result<file::Reading, String> {
    let numbered = word.rsplit_once(':').and_then(|(path, number)| Some((path, Some(number.parse().ok()?))));
    let (path, number) = numbered.unwrap_or((word, None));
    let keys = match Path::new(path).extension().and_then(|extension| extension.to_str()) {
        Some("toml") if number.is_none() => file::parse(&contents(path)?)?,
        Some("json") => clinfo::keys(&contents(path)?, number)?,
        _ => return Err(format!("it must be {BUILT_IN_NAMES}, a .toml file, or a .json file from `clinfo --json`")),
    };
    file::read(&keys)
}

fn contents(path: &str) -> Result<String, String> {
    let mut text = String::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_string(&mut text));
    match read.map_err(|error| format!("can't read it: {error}"))? as u64 {
        MAX_FILE_BYTES => Err(format!("it must be smaller than {} MiB", MAX_FILE_BYTES >> 20)),
        _ => Ok(text),
    }
}
