//! Program binaries. A binary holds what was compiled, not what came out, so it opens on any host and in any later
//! release.
//!
//! Its bytes are [`MAGIC`], the format's version as a little-endian `u32`, a [`Binary`] in `postcard`'s encoding, and
//! the SHA-256 of all that. The order of fields and variants below is therefore part of the format. In version 1, each
//! unit is a bare [`Source`].

use cranecl_ir::Module;
use cranecl_spirv::Specialisation;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const MAGIC: &[u8; 8] = b"cranecl\0";
const VERSION: u32 = 2;
const CHECKSUM_BYTES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BinaryKind {
    Object,
    Library,
    Executable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binary {
    pub(crate) kind: BinaryKind,
    pub(crate) units: Vec<Unit>,
    /// The warnings of what Clang refuses, in the step that made it.
    #[serde(skip)]
    pub(crate) unportable: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub input: Input,
    /// The front end's result, kept by objects and libraries so that linking need not repeat it.
    #[serde(skip)]
    pub module: Option<Module>,
}

/// All that is needed to repeat one run of a front end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Input {
    Source(Source),
    Spirv { module: SpirvModule, options: String },
}

impl Input {
    pub fn options(&self) -> &str {
        let (Self::Source(Source { options, .. }) | Self::Spirv { options, .. }) = self;
        options
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source {
    pub text: Vec<u8>,
    pub options: String,
    pub embedded_headers: Vec<Header>,
    pub disk_headers: Vec<Header>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpirvModule {
    pub bytes: Vec<u8>,
    pub specialisation: Specialisation,
}

/// A header, under the name that `#include` finds it by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub text: Vec<u8>,
}

impl Binary {
    pub fn kind(&self) -> BinaryKind {
        self.kind
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let head = [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(self, head).expect("a vector has room for anything");
        bytes.extend(Sha256::digest(&bytes));
        bytes
    }

    /// Gives `None` for bytes that are damaged, another driver's, or from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (content, checksum) = bytes.split_last_chunk::<CHECKSUM_BYTES>()?;
        let (version, payload) = content.strip_prefix(MAGIC)?.split_first_chunk()?;
        if Sha256::digest(content)[..] != checksum[..] {
            return None;
        }
        match u32::from_le_bytes(*version) {
            VERSION => decode(payload),
            1 => decode(payload).map(|(kind, sources): (_, Vec<_>)| {
                let units = sources.into_iter().map(|source| Unit { input: Input::Source(source), module: None });
                Self { kind, units: units.collect(), unportable: 0 }
            }),
            _ => None,
        }
    }
}

fn decode<'a, T: Deserialize<'a>>(payload: &'a [u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(payload).ok()?;
    rest.is_empty().then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each was made by the release that brought its version. It must open in every later one.
    const VERSION_1: &[u8] = include_bytes!("binary/version-1.bin");
    const VERSION_2: &[u8] = include_bytes!("binary/version-2.bin");

    fn source() -> Input {
        let header = |name: &str, text: &str| vec![Header { name: name.into(), text: text.into() }];
        Input::Source(Source {
            text: b"#include \"scale.h\"\nkernel void k(global int *o) { *o = SCALE * N; }\n".into(),
            options: "-D N=6".into(),
            embedded_headers: header("scale.h", "#define SCALE 7\n"),
            disk_headers: header("include/unused.h", "#define UNUSED\n"),
        })
    }

    fn executable(inputs: impl IntoIterator<Item = Input>) -> Binary {
        let units = inputs.into_iter().map(|input| Unit { input, module: None }).collect();
        Binary { kind: BinaryKind::Executable, units, unportable: 0 }
    }

    #[test]
    fn the_sample_of_version_1_opens() {
        assert_eq!(Binary::from_bytes(VERSION_1), Some(executable([source()])));
    }

    #[test]
    fn the_sample_of_version_2_opens_and_is_what_is_written() {
        // A header and an `OpMemoryModel`.
        let bytes = [0x0723_0203_u32, 0x0001_0000, 0, 1, 0, 0x0003_000e, 2, 2].map(u32::to_le_bytes).concat();
        let module = SpirvModule { bytes, specialisation: [(101, 1 << 40)].into() };
        let sample = executable([source(), Input::Spirv { module, options: "-w".into() }]);
        assert_eq!(sample.to_bytes(), VERSION_2);
        assert_eq!(Binary::from_bytes(VERSION_2), Some(sample));
    }

    #[test]
    fn every_truncation_and_every_flipped_bit_is_refused() {
        for length in 0..VERSION_1.len() {
            assert_eq!(Binary::from_bytes(&VERSION_1[..length]), None, "first {length} bytes");
        }
        for bit in 0..VERSION_1.len() * 8 {
            let mut bytes = VERSION_1.to_vec();
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(Binary::from_bytes(&bytes), None, "bit {bit}");
        }
    }
}
