//! Profiles as TOML. A file changes some keys of a built-in profile, and the result is cut down to what cranecl
//! implements.

use super::features::{self, Names};
use super::keys::{LIMITS, MEMORIES, Measure, SHARINGS, SWITCHES, TYPES, VERSIONS, word_for};
use super::{MemoryPlace, Profile, Sharing, choice};
use cranecl_compiler::ir::{ApiVersion, ObjectLimits};
use serde_json::Value;
use toml::de::{DeTable, DeValue};

/// What a file says, be it TOML or `clinfo`'s.
pub type Keys = serde_json::Map<String, Value>;

const UNITS: [(&str, u64); 3] = [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];
/// Clients give a name 100 bytes, with its terminator.
const MAX_NAME_BYTES: usize = 99;
/// TOML's integers are signed.
const MAX_INTEGER: u64 = i64::MAX as u64;

pub struct Reading {
    pub profile: Profile,
    /// What the file asked for and did not get.
    pub notes: Vec<String>,
}

pub fn parse(text: &str) -> Result<Keys, String> {
    /// What no key takes becomes null, which gets that key's error.
    fn convert(value: &DeValue) -> Value {
        match value {
            DeValue::String(text) => text.as_ref().into(),
            DeValue::Integer(number) => u64::from_str_radix(number.as_str(), number.radix()).ok().into(),
            DeValue::Boolean(truth) => (*truth).into(),
            DeValue::Array(values) => values.iter().map(|value| convert(value.get_ref())).collect(),
            DeValue::Float(_) | DeValue::Datetime(_) | DeValue::Table(_) => Value::Null,
        }
    }
    let table = DeTable::parse(text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        format!("line {}: {}", before.filter(|&byte| byte == b'\n').count() + 1, error.message())
    })?;
    Ok(table.get_ref().iter().map(|(key, value)| (key.get_ref().to_string(), convert(value.get_ref()))).collect())
}

/// Hands out a file's values, and remembers the keys that were asked for, so as to know the unknown ones.
struct Reader<'a> {
    keys: &'a Keys,
    known: Vec<&'static str>,
}

impl<'a> Reader<'a> {
    fn get<T>(
        &mut self,
        key: &'static str,
        valid: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, String> {
        self.known.push(key);
        self.keys.get(key).map(|value| convert(value).ok_or_else(|| format!("{key} must be {valid}"))).transpose()
    }

    fn word<T: Copy>(&mut self, key: &'static str, words: &[(&str, T)]) -> Result<Option<T>, String> {
        let valid = Vec::from_iter(words.iter().map(|(word, _)| format!("{word:?}"))).join(", ");
        self.get(key, &format!("one of {valid}"), |value| Some(words.iter().find(|(word, _)| value == word)?.1))
    }

    fn name(&mut self, key: &'static str) -> Result<Option<String>, String> {
        let is_valid = |name: &&str| (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control);
        let valid = format!("a line of 1 to {MAX_NAME_BYTES} bytes");
        self.get(key, &valid, |value| Some(value.as_str().filter(is_valid)?.into()))
    }

    fn names(&mut self, key: &'static str) -> Result<Option<Names<'a>>, String> {
        self.get(key, "a list of names in quotes", |value| value.as_array()?.iter().map(Value::as_str).collect())
    }

    fn finish(self) -> Result<(), String> {
        let unknown = self.keys.keys().find(|key| !self.known.contains(&key.as_str()));
        unknown.map_or(Ok(()), |key| Err(format!("there is no key {key:?}; there are {}", self.known.join(", "))))
    }
}

fn number(value: &Value) -> Option<u64> {
    value.as_u64().filter(|&number| number > 0)
}

fn bytes(value: &Value) -> Option<u64> {
    let Some(text) = value.as_str() else { return number(value) };
    let (count, unit) = UNITS.iter().find_map(|(name, unit)| Some((text.strip_suffix(name)?, unit)))?;
    count.trim().parse::<u64>().ok()?.checked_mul(*unit).filter(|&bytes| bytes > 0)
}

pub fn read(keys: &Keys) -> Result<Reading, String> {
    let mut reader = Reader { keys, known: Vec::new() };
    let base = reader.get("base", choice::BUILT_IN_NAMES, |name| choice::built_in(name.as_str()?))?;
    let profile = base.or_else(|| choice::built_in("gpu")).expect("it is built in");
    let mut reading = Reading { profile, notes: Vec::new() };
    reading.read_identity(&mut reader)?;
    reading.read_limits(&mut reader)?;
    for switch in &SWITCHES {
        let field = (switch.field)(&mut reading.profile);
        *field = reader.get(switch.key, "true or false", Value::as_bool)?.unwrap_or(*field);
    }
    let (all, added, removed) = (reader.names("features")?, reader.names("add")?, reader.names("remove")?);
    reader.finish()?;
    features::choose(&mut reading, all, added.unwrap_or_default(), removed.unwrap_or_default())?;
    reading.settle(keys);
    Ok(reading)
}

impl Reading {
    fn read_identity(&mut self, reader: &mut Reader) -> Result<(), String> {
        let profile = &mut self.profile;
        profile.name = reader.name("name")?.unwrap_or_else(|| "cranecl stand-in".into());
        profile.vendor = reader.name("vendor")?.unwrap_or(profile.vendor.clone());
        let id = reader.get("vendor_id", "a number of 32 bits", |id| id.as_u64()?.try_into().ok())?;
        profile.vendor_id = id.unwrap_or(profile.vendor_id);
        profile.kind = reader.word("type", &TYPES)?.unwrap_or(profile.kind);
        profile.memory_place = reader.word("memory", &MEMORIES)?.unwrap_or(profile.memory_place);
        profile.sharing = reader.word("svm", &SHARINGS)?.unwrap_or(profile.sharing);
        if let Some(version) = reader.word("version", &VERSIONS)? {
            profile.description.version = version;
            let (asked, given) = (&reader.keys["version"], word_for(&VERSIONS, version));
            self.notes.extend((asked != given).then(|| format!("version is {given:?}, not {asked}")));
        }
        Ok(())
    }

    fn read_limits(&mut self, reader: &mut Reader) -> Result<(), String> {
        for limit in LIMITS {
            let asked = match limit.measure {
                Measure::Bytes => reader.get(limit.key, "a number of bytes above 0, or such as \"48 KiB\"", bytes)?,
                _ => reader.get(limit.key, "a number above 0", number)?,
            };
            let Some((asked, given)) = asked.map(|asked| (asked, limit.nearest(asked))) else { continue };
            (limit.set)(&mut self.profile, given);
            self.notes.extend((asked != given).then(|| format!("{} is {given}, not {asked}", limit.key)));
        }
        let triple = |sizes: &Value| sizes.as_array()?.iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok();
        let asked: Option<[u64; 3]> = reader.get("work_item_sizes", "three numbers above 0", triple)?;
        let description = &mut self.profile.description;
        // A base's row is as long as its group, and grows with it.
        let [_, rows, layers] = description.max_item_sizes;
        let given = asked.unwrap_or([u64::MAX, rows, layers]).map(|size| size.min(description.max_group_size));
        description.max_item_sizes = given;
        let lost = asked.filter(|&asked| asked != given);
        self.notes.extend(lost.map(|asked| format!("work_item_sizes is {given:?}, not {asked:?}")));
        Ok(())
    }

    /// Makes keys agree with each other. Only the loss of what the file itself said gets a note.
    fn settle(&mut self, keys: &Keys) {
        let Self { profile, notes } = self;
        let mut note = |key: &str, given: &str, reason: &str| {
            notes.extend(keys.get(key).map(|asked| format!("{key} is {given}, not {asked}: {reason}")));
        };
        if profile.description.version == ApiVersion::V1_2 {
            if std::mem::replace(&mut profile.sharing, Sharing::None) != Sharing::None {
                note("svm", "\"none\"", "OpenCL 1.2 has none");
            }
            if std::mem::take(&mut profile.description.has_non_uniform_groups) {
                note("non_uniform_groups", "false", "OpenCL 1.2 has none");
            }
        }
        if profile.memory_place == MemoryPlace::Own && profile.sharing > Sharing::Coarse {
            profile.sharing = Sharing::Coarse;
            note("svm", "\"coarse\"", "the device has memory of its own");
        }
        if profile.allocation_bytes > profile.memory_bytes {
            profile.allocation_bytes = profile.memory_bytes;
            note("allocation", &profile.memory_bytes.to_string(), "that is all of global_memory");
        }
        profile.is_stand_in = true;
        profile.preferred_group_multiple =
            u64::from(profile.description.sub_group_size).min(profile.description.max_group_size) as usize;
        profile.description.objects = Some(ObjectLimits {
            constant_bytes: profile.constant_buffer_bytes,
            variable_bytes: profile.variable_bytes,
        });
    }
}

impl Profile {
    /// A file that gives every key, and so does not depend on its base.
    pub fn to_toml(&self) -> String {
        // A name has no control characters, so its JSON is TOML too.
        let quoted = |text: &str| Value::from(text).to_string();
        let mut lines = vec![
            ("name", quoted(&self.name)),
            ("vendor", quoted(&self.vendor)),
            ("vendor_id", format!("{:#x}", self.vendor_id)),
            ("type", quoted(word_for(&TYPES, self.kind))),
            ("version", quoted(word_for(&VERSIONS, self.description.version))),
            ("memory", quoted(word_for(&MEMORIES, self.memory_place))),
            ("svm", quoted(word_for(&SHARINGS, self.sharing))),
        ];
        lines.extend(SWITCHES.iter().map(|switch| (switch.key, (switch.field)(&mut self.clone()).to_string())));
        for limit in LIMITS {
            let value = (limit.get)(self).min(MAX_INTEGER);
            let unit = UNITS.iter().find(|(_, unit)| limit.measure == Measure::Bytes && value.is_multiple_of(*unit));
            let with_unit = unit.map(|(name, unit)| format!("\"{} {name}\"", value / unit));
            lines.push((limit.key, with_unit.unwrap_or_else(|| value.to_string())));
        }
        lines.push(("work_item_sizes", format!("{:?}", self.description.max_item_sizes)));
        let names = String::from_iter(features::names(self).iter().map(|name| format!("    {},\n", quoted(name))));
        lines.push(("features", format!("[\n{names}]")));
        lines.iter().map(|(key, value)| format!("{key} = {value}\n")).collect()
    }
}
