//! Accesses to the host's memory, at addresses that a kernel has computed. None relies on alignment but atomics.

use crate::{AtomicOp, BinaryOp, Scalar, eval, printf};
use smallvec::SmallVec;
use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

/// Takes the text of one `printf` call, and says whether there was room for it.
pub type PrintSink<'a> = &'a dyn Fn(&[u8]) -> bool;

pub(super) fn to_bytes(ty: Scalar, lanes: &[u64]) -> SmallVec<[u8; 128]> {
    lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(ty.bytes() as usize)).collect()
}

pub(super) fn from_bytes(ty: Scalar, bytes: &[u8], lanes: &mut [u64]) {
    for (lane, bytes) in lanes.iter_mut().zip(bytes.chunks(ty.bytes() as usize)) {
        *lane = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    }
}

/// Reads each lane with one access, so that a word which another thread writes is not torn.
///
/// # Safety
/// The memory must be readable.
pub(super) unsafe fn load(address: u64, ty: Scalar, lanes: &mut [u64]) {
    for (index, lane) in (0..).zip(lanes) {
        let address = address.wrapping_add(index * u64::from(ty.bytes()));
        // SAFETY: the caller vouches for the address.
        *lane = unsafe {
            match ty.bytes() {
                1 => (address as *const u8).read().into(),
                2 => (address as *const u16).read_unaligned().into(),
                4 => (address as *const u32).read_unaligned().into(),
                _ => (address as *const u64).read_unaligned(),
            }
        };
    }
}

/// # Safety
/// The memory must be writable.
pub(super) unsafe fn store(address: u64, ty: Scalar, lanes: &[u64]) {
    for (index, &lane) in (0..).zip(lanes) {
        let address = address.wrapping_add(index * u64::from(ty.bytes()));
        // SAFETY: the caller vouches for the address.
        unsafe {
            match ty.bytes() {
                1 => (address as *mut u8).write(lane as u8),
                2 => (address as *mut u16).write_unaligned(lane as u16),
                4 => (address as *mut u32).write_unaligned(lane as u32),
                _ => (address as *mut u64).write_unaligned(lane),
            }
        }
    }
}

/// Gives the old value, or nothing if the address is misaligned. Every order is served by the strongest.
///
/// # Safety
/// The word must be readable, and writable unless it is only loaded.
pub(super) unsafe fn atomic(op: AtomicOp, ty: Scalar, address: u64, [operand, desired]: [u64; 2]) -> Option<u64> {
    if !address.is_multiple_of(ty.bytes().into()) {
        return None;
    }
    let update = |old: u64| {
        let combine = |op| Some(eval::binary(op, ty, old, operand));
        match op {
            AtomicOp::Load => None,
            AtomicOp::Store | AtomicOp::Exchange => Some(operand),
            AtomicOp::CompareExchange => (old == operand).then_some(desired),
            AtomicOp::Add => combine(BinaryOp::Add),
            AtomicOp::Sub => combine(BinaryOp::Sub),
            AtomicOp::And => combine(BinaryOp::And),
            AtomicOp::Or => combine(BinaryOp::Or),
            AtomicOp::Xor => combine(BinaryOp::Xor),
            AtomicOp::SMin => combine(BinaryOp::SMin),
            AtomicOp::SMax => combine(BinaryOp::SMax),
            AtomicOp::UMin => combine(BinaryOp::UMin),
            AtomicOp::UMax => combine(BinaryOp::UMax),
            AtomicOp::FAdd => {
                let float = if ty == Scalar::I32 { Scalar::F32 } else { Scalar::F64 };
                Some(eval::binary(BinaryOp::FAdd, float, old, operand))
            }
        }
    };
    macro_rules! update_as {
        ($atomic:ty) => {{
            // SAFETY: the caller vouches for the address, and it is aligned.
            let word = unsafe { <$atomic>::from_ptr(address as _) };
            let outcome = word.try_update(SeqCst, SeqCst, |old| update(old.into()).map(|new| new as _));
            outcome.unwrap_or_else(|old| old).into()
        }};
    }
    Some(match ty {
        Scalar::I16 => update_as!(AtomicU16),
        Scalar::I32 => update_as!(AtomicU32),
        _ => update_as!(AtomicU64),
    })
}

/// Does what [`crate::Op::Printf`] does with these operands, and gives its result.
///
/// # Safety
/// `format` and every string argument must be C strings, and `packed` as [`printf`] describes.
pub unsafe fn print_packed(format: u64, packed: u64, sink: PrintSink) -> i32 {
    // SAFETY: the caller vouches for the strings.
    let string_at = |address: u64| unsafe { CStr::from_ptr(address as *const c_char) }.to_bytes();
    // SAFETY: packed arguments start with their length.
    let packed =
        unsafe { std::slice::from_raw_parts(packed as _, printf::packed_len((packed as *const [u8; 8]).read())) };
    let mut text = Vec::new();
    let is_valid = printf::format(string_at(format), packed, &mut |address| string_at(address).to_vec(), &mut text);
    if sink(&text) && is_valid { 0 } else { -1 }
}
