//! What a machine's vector unit has. The passes choose widths and operations by it; no result depends on it.

use crate::{Op, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub register_bytes: u32,
    pub registers: u32,
    /// Whether a `Bool` vector takes a register of another kind, which any load or store can be masked with.
    pub has_mask_registers: bool,
    /// Whether it has what came with AVX2: shifts by a count for each lane, permutes, masked loads of 32 and 64
    /// bits, and conversions of `half`.
    pub is_rich: bool,
}

impl Target {
    /// What every host has.
    pub const BASELINE: Self = Self { register_bytes: 16, registers: 16, has_mask_registers: false, is_rich: false };
    pub const AVX2: Self = Self { register_bytes: 32, registers: 16, has_mask_registers: false, is_rich: true };
    pub const AVX512: Self = Self { register_bytes: 64, registers: 32, has_mask_registers: true, is_rich: true };

    /// Whether its back end takes this operation on data of this type. Only those that passes alone make may be lacking.
    pub fn has(&self, op: Op, data: Type) -> bool {
        let bytes = data.scalar.bytes();
        match op {
            Op::MaskedLoad => self.has_mask_registers || self.is_rich && bytes >= 4 && data.bytes() >= 16,
            // AVX2 has one, but on AMD's processors it is slower than a branch.
            Op::MaskedStore => self.has_mask_registers,
            Op::Permute => self.is_rich && bytes == 4 && (16..=self.register_bytes).contains(&data.bytes()),
            _ => true,
        }
    }
}
