//! Machine code from IR, for x86-64 with AVX2 or AVX-512.
//!
//! `legalise` rewrites the operations that have no instruction, `select` picks instructions from `table` on virtual
//! registers, `regalloc2` allocates those, and `assemble` lays the function out and has `encode` write its bytes.

#![forbid(unsafe_code)]

mod assemble;
mod code;
mod convention;
mod encode;
mod form;
mod legalise;
mod select;
mod table;
mod text;

use assemble::Assembler;
use cranecl_ir::{Body, FunctionId, Target};
use cranecl_machine::{Backend, Error, MachineCode, Request};

pub use convention::Convention;

/// Register allocation takes more than linear time, and beyond this many instructions too much.
const MAX_INSTRUCTIONS: usize = 150_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    /// With FMA, F16C, BMI1, BMI2, LZCNT and POPCNT.
    Avx2,
    /// Its parts F, VL, BW, DQ and CD, and all of the above.
    Avx512,
}

impl Extension {
    /// The widest that this host has.
    pub fn of_host() -> Option<Self> {
        [Self::Avx512, Self::Avx2].into_iter().find(|extension| extension.is_on_host())
    }

    #[cfg(target_arch = "x86_64")]
    pub fn is_on_host(self) -> bool {
        macro_rules! has {
            ($($feature:tt)*) => { $(std::is_x86_feature_detected!($feature))&&* };
        }
        has!("avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt" "popcnt")
            && (self == Self::Avx2 || has!("avx512f" "avx512vl" "avx512bw" "avx512dq" "avx512cd"))
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn is_on_host(self) -> bool {
        false
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
        }
    }

    fn target(self) -> &'static Target {
        match self {
            Self::Avx2 => &Target::AVX2,
            Self::Avx512 => &Target::AVX512,
        }
    }
}

#[derive(Clone, Copy)]
pub struct X86 {
    pub extension: Extension,
    /// Of the entry function, and of the host's functions that it calls.
    pub convention: Convention,
}

impl X86 {
    pub fn new(extension: Extension) -> Self {
        Self { extension, convention: Convention::HOST }
    }

    fn has_avx512(self) -> bool {
        self.extension == Extension::Avx512
    }
}

impl Backend for X86 {
    fn target(&self) -> &'static Target {
        self.extension.target()
    }

    fn objection(&self, function: &Body) -> Option<&'static str> {
        (function.instructions().count() > MAX_INSTRUCTIONS).then_some("it is too large")
    }

    fn compile(&self, entry: &Body, functions: &[(FunctionId, Body)], request: &Request) -> Result<MachineCode, Error> {
        let mut assembler = Assembler::new(*self, request.wants_listing);
        for (id, body) in functions.iter().map(|(id, body)| (Some(*id), body)).chain([(None, entry)]) {
            let body = legalise::legalise(body.clone(), self.extension);
            let code = select::select(&body, id.is_none(), *self, request);
            let allocation = code.allocate_registers(*self).map_err(Error::Compiler)?;
            assembler.function(id, &code, &allocation);
        }
        MachineCode::new(assembler.finish())
    }
}
