//! The registers, and who keeps which across a call.

use crate::X86;
use regalloc2::{MachineEnv, PReg, PRegSet, RegClass};

pub const INTEGER: RegClass = RegClass::Int;
pub const VECTOR: RegClass = RegClass::Float;
/// AVX-512's `k` registers.
pub const MASK: RegClass = RegClass::Vector;

pub const fn integer(number: usize) -> PReg {
    PReg::new(number, INTEGER)
}

pub const RAX: PReg = integer(0);
pub const RDX: PReg = integer(2);
pub const RSP: PReg = integer(4);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    SystemV,
    Windows,
}

impl Convention {
    pub const HOST: Self = if cfg!(windows) { Self::Windows } else { Self::SystemV };

    /// Further arguments are on the stack, where Windows also wants room for these.
    pub(crate) fn arguments(self) -> impl Iterator<Item = PReg> {
        let numbers: &[usize] = if self == Self::Windows { &[1, 2, 8, 9] } else { &[7, 6, 2, 1, 8, 9] };
        numbers.iter().map(|&number| integer(number))
    }

    /// Of a vector register, only the low 16 bytes are kept.
    pub(crate) fn is_kept_by_callee(self, register: PReg) -> bool {
        match (register.class(), register.hw_enc()) {
            (INTEGER, 3 | 5 | 12..) => true,
            (INTEGER, 6 | 7) | (VECTOR, 6..16) => self == Self::Windows,
            _ => false,
        }
    }
}

impl X86 {
    /// `k0` is left out, as it can't mask anything.
    pub(crate) fn registers(self) -> impl Iterator<Item = PReg> {
        let (vectors, masks) = (self.extension.target().registers as usize, if self.has_avx512() { 8 } else { 0 });
        let all =
            |class: RegClass, numbers: std::ops::Range<usize>| numbers.map(move |number| PReg::new(number, class));
        all(INTEGER, 0..16)
            .filter(|&register| register != RSP)
            .chain(all(VECTOR, 0..vectors))
            .chain(all(MASK, 1..masks))
    }

    pub(crate) fn changed_by_calls(self) -> PRegSet {
        let is_changed = |&register: &PReg| register.class() != INTEGER || !self.convention.is_kept_by_callee(register);
        self.registers().filter(is_changed).collect()
    }

    pub(crate) fn environment(self) -> MachineEnv {
        let by_class = |is_kept: bool| {
            let chosen = || self.registers().filter(move |&each| self.convention.is_kept_by_callee(each) == is_kept);
            [INTEGER, VECTOR, MASK].map(|class| chosen().filter(|register| register.class() == class).collect())
        };
        MachineEnv {
            preferred_regs_by_class: by_class(false),
            non_preferred_regs_by_class: by_class(true),
            scratch_by_class: [None, None, self.has_avx512().then_some(PReg::new(0, MASK))],
            fixed_stack_slots: Vec::new(),
        }
    }
}
