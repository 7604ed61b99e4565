//! Moves a finding from a program's text to the file that the text came from, as coverage does.

use crate::process::{PerProcess, lock};
use crate::settings::Settings;
use cranecl_compiler::Header;
use cranecl_compiler::check::Place;
use cranecl_reports::sources::{Position, Sources, UNNAMED, lines};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

/// As much of a line as the compiler quotes.
const MAX_LINE_BYTES: usize = 400;

type Texts = Arc<[Header]>;

#[derive(Default)]
struct Locator {
    /// The disk is searched at the first fault.
    sources: Option<Option<Sources>>,
    /// By the address of a program's texts, which are kept so that it is not used again.
    known: HashMap<(usize, Place), (Texts, Place)>,
}

/// The path is absolute if a file was found.
pub fn in_users_file(place: &Place, texts: &Texts) -> Place {
    static LOCATOR: PerProcess<Mutex<Locator>> = PerProcess::new();
    if texts.is_empty() {
        return place.clone();
    }
    let Locator { sources, known } = &mut *lock(LOCATOR.get());
    let (_, found) = known.entry((texts.as_ptr() as usize, place.clone())).or_insert_with(|| {
        let (settings, here) = (Settings::get(), std::env::current_dir().unwrap_or_default());
        let search = || Sources::new(&settings.sources, settings.run_folder.as_ref().unwrap_or(&here));
        let complain = |error: &std::io::Error| crate::log::print(format_args!("CRANECL_SOURCES: {error}"));
        let sources = sources.get_or_insert_with(|| search().inspect_err(complain).ok()).as_ref();
        (texts.clone(), sources.and_then(|sources| find(place, texts, sources, &here)).unwrap_or_else(|| place.clone()))
    });
    found.clone()
}

fn find(place: &Place, texts: &[Header], sources: &Sources, here: &Path) -> Option<Place> {
    if let Some(path) = (place.file != UNNAMED).then(|| sources.file_named(&place.file, here)).flatten() {
        return Some(Place { file: path.to_string_lossy().into(), ..place.clone() });
    }
    texts.iter().find_map(|Header { name, text }| {
        let text = String::from_utf8_lossy(text);
        let at = Position { line: line_in(&text, place)?, column: place.column };
        let matches = sources.find_in(&text, &here.join(name));
        let (file, Position { line, column }) = matches.locate(at)?;
        let whole = lines(&file.text).nth(line as usize - 1)?.trim_end();
        let text = whole[..whole.floor_char_boundary(MAX_LINE_BYTES)].into();
        Some(Place { file: file.path.to_string_lossy().into(), line, column, text })
    })
}

/// The place's line as the text itself counts, whatever `#line` says.
fn line_in(text: &str, place: &Place) -> Option<u32> {
    let (mut number, quoted) = (0_u32, place.text.trim_end_matches(char::REPLACEMENT_CHARACTER));
    (1..).zip(lines(text)).find_map(|(own_number, line)| {
        number = number.wrapping_add(1);
        let is_it = number == place.line && !quoted.is_empty() && line.starts_with(quoted);
        let directive = line.trim_start().strip_prefix('#').map(|rest| rest.trim_start().trim_start_matches("line"));
        if let Some(next) = directive.and_then(|rest| rest.split_whitespace().next()?.parse::<u32>().ok()) {
            number = next.wrapping_sub(1);
        }
        // The directive may have been in a part that was left out.
        (is_it || (own_number == place.line && line.trim_end() == place.text)).then_some(own_number)
    })
}
