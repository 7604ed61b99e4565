//! Specialisation constants, as the host sees them before a build.

use crate::decorations::Annotations;
use crate::error::Result;
use crate::words::{Cursor, Opcode, decode};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The bits that the host has given to constants, by `SpecId`.
pub type Specialisation = BTreeMap<u32, u64>;

/// The bytes that the host must give for each `SpecId`. The list ends at a module's first fault.
pub fn specialisation_sizes(bytes: &[u8]) -> BTreeMap<u32, usize> {
    let mut sizes = BTreeMap::new();
    // The build reports the fault.
    _ = find_sizes(bytes, &mut sizes);
    sizes
}

fn find_sizes(bytes: &[u8], sizes: &mut BTreeMap<u32, usize>) -> Result<()> {
    let words = decode(bytes)?;
    let (mut cursor, mut annotations, mut types) = (Cursor::new(&words), Annotations::default(), FxHashMap::default());
    while !cursor.is_at_end() {
        let mut instruction = cursor.read()?;
        match instruction.op {
            Opcode::Function => break,
            Opcode::TypeBool => _ = types.insert(instruction.id()?, 1),
            Opcode::TypeInt | Opcode::TypeFloat => {
                types.insert(instruction.id()?, instruction.word()?.div_ceil(8).next_power_of_two() as usize);
            }
            Opcode::SpecConstant | Opcode::SpecConstantTrue | Opcode::SpecConstantFalse => {
                let size = types.get(&instruction.id()?).copied();
                sizes.extend(annotations.of(instruction.id()?).specialisation.zip(size));
            }
            _ => annotations.read(instruction)?,
        }
    }
    Ok(())
}
