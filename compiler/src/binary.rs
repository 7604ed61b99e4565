//! Program binaries. A binary holds what was compiled, not what came out, so it opens on any host and in any later
//! release.
//!
//! Its bytes are [`MAGIC`], the format's version as a little-endian `u32`, a [`Binary`] in `postcard`'s encoding, and
//! the SHA-256 of all that. The order of fields and variants below is therefore part of the format.

use cranecl_ir::Module;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const MAGIC: &[u8; 8] = b"cranecl\0";
const VERSION: u32 = 1;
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

/// All that is needed to repeat one run of the front end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub source: Vec<u8>,
    pub options: String,
    pub embedded_headers: Vec<Header>,
    pub disk_headers: Vec<Header>,
    /// The front end's result, kept by objects and libraries so that linking need not repeat it.
    #[serde(skip)]
    pub module: Option<Module>,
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
        let payload = content.strip_prefix(MAGIC)?.strip_prefix(&VERSION.to_le_bytes())?;
        if Sha256::digest(content)[..] != checksum[..] {
            return None;
        }
        let (binary, rest) = postcard::take_from_bytes::<Self>(payload).ok()?;
        rest.is_empty().then_some(binary)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made by the first release. It must open in every later one.
    const VERSION_1: &[u8] = include_bytes!("binary/version-1.bin");

    fn sample() -> Binary {
        let header = |name: &str, text: &str| vec![Header { name: name.into(), text: text.into() }];
        let unit = Unit {
            source: b"#include \"scale.h\"\nkernel void k(global int *o) { *o = SCALE * N; }\n".into(),
            options: "-D N=6".into(),
            embedded_headers: header("scale.h", "#define SCALE 7\n"),
            disk_headers: header("include/unused.h", "#define UNUSED\n"),
            module: None,
        };
        Binary { kind: BinaryKind::Executable, units: vec![unit], unportable: 0 }
    }

    #[test]
    fn the_sample_of_version_1_opens() {
        assert_eq!(Binary::from_bytes(VERSION_1), Some(sample()));
        assert_eq!(Binary::from_bytes(&sample().to_bytes()), Some(sample()));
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
