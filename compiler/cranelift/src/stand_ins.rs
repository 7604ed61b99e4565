//! Functions for the operations that a CPU may have no instruction for.

use cranelift_codegen::ir::LibCall;

/// The function's address.
pub fn stand_in(call: LibCall) -> Option<usize> {
    macro_rules! wrap {
        ($function:ident($($argument:ident),+): $float:ty) => {{
            extern "C" fn wrapper($($argument: $float),+) -> $float {
                libm::$function($($argument),+)
            }
            wrapper as *const () as usize
        }};
    }
    Some(match call {
        LibCall::FmaF32 => wrap!(fmaf(a, b, c): f32),
        LibCall::FmaF64 => wrap!(fma(a, b, c): f64),
        LibCall::CeilF32 => wrap!(ceilf(a): f32),
        LibCall::CeilF64 => wrap!(ceil(a): f64),
        LibCall::FloorF32 => wrap!(floorf(a): f32),
        LibCall::FloorF64 => wrap!(floor(a): f64),
        LibCall::TruncF32 => wrap!(truncf(a): f32),
        LibCall::TruncF64 => wrap!(trunc(a): f64),
        LibCall::NearestF32 => wrap!(roundevenf(a): f32),
        LibCall::NearestF64 => wrap!(roundeven(a): f64),
        #[cfg(target_arch = "x86_64")]
        LibCall::X86Pshufb => x86::shuffle_bytes as *const () as usize,
        #[cfg(not(target_arch = "x86_64"))]
        LibCall::X86Pshufb => return None,
        // Only instructions that are never emitted call these.
        LibCall::Probestack
        | LibCall::Memcpy
        | LibCall::Memset
        | LibCall::Memmove
        | LibCall::Memcmp
        | LibCall::ElfTlsGetAddr
        | LibCall::ElfTlsGetOffset => return None,
    })
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::__m128i;
    use std::mem::transmute;

    /// SSSE3's `pshufb`: a pick with its top bit set gives zero.
    #[allow(improper_ctypes_definitions, reason = "Cranelift passes vectors as C does")]
    pub extern "C" fn shuffle_bytes(bytes: __m128i, picks: __m128i) -> __m128i {
        // SAFETY: both are 16 plain bytes.
        let [bytes, picks] = [bytes, picks].map(|vector| unsafe { transmute::<__m128i, [u8; 16]>(vector) });
        let picked = picks.map(|pick| if pick < 128 { bytes[usize::from(pick) % 16] } else { 0 });
        // SAFETY: as above.
        unsafe { transmute::<[u8; 16], __m128i>(picked) }
    }
}
