//! Puts into words the faults that checked code has found by itself.

use super::worker::{Culprit, Worker};
use crate::Kind;
use crate::protocol::{Code, Extent, Hook, ObjectId};
use cranecl_ir::ImageDescriptor;

pub(super) fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

/// Nothing if the access is allowed: a copy reports both its ends.
fn access_problem(code: Code, offset: u64, extent: Extent, align: u64) -> Option<&'static str> {
    let writes = code.hook == Hook::BadWrite;
    Some(match () {
        () if !extent.holds(offset, code.bytes) => "out of bounds",
        () if writes && extent.0 & Extent::NO_WRITES != 0 => "read-only",
        () if !offset.is_multiple_of(align) => "misaligned",
        // An atomic update is a write that also reads.
        () if extent.0 & Extent::NO_READS != 0 && (!writes || align == code.bytes) => "write-only",
        () => return None,
    })
}

impl Worker<'_> {
    /// # Safety
    /// The operands are as the hook says.
    pub(super) unsafe fn fault(&mut self, code: Code, item: u64, [a, b, c, d]: [u64; 4]) {
        let checker = self.checker;
        let title = |object: ObjectId| &checker.catalogue.object(object).title;
        let mut note = |kind, message: &dyn Fn() -> String| {
            self.note((code.place, kind, false), Culprit::Global(item), |_| (message(), None));
        };
        let uninit =
            |what: &str| format!("a value that was never written {what}; it comes from {}", title(ObjectId(a as u32)));
        match code.hook {
            Hook::BadRead | Hook::BadWrite => {
                let (extent, verb) = (Extent(b), if code.hook == Hook::BadRead { "read" } else { "write" });
                let Some(problem) = access_problem(code, a, extent, c) else { return };
                note(Kind::Memory, &|| {
                    let (access, object) = (format!("{verb} of {}", bytes(code.bytes)), title(extent.object()));
                    let at =
                        format!("{access} at offset {} of {object}, which has {}", a as i64, bytes(extent.bytes()));
                    match (extent.0, extent.bytes(), problem) {
                        (0, ..) => format!("{access} through a pointer that is null or leads to no object"),
                        (_, 0, _) => format!("{access} at offset {} of {object}, which is null", a as i64),
                        (.., "misaligned") => format!("misaligned {at}; it needs a multiple of {c}"),
                        (.., "out of bounds") => format!("out-of-bounds {at}"),
                        _ => format!("{at} and is {problem}"),
                    }
                });
            }
            Hook::ImageRead | Hook::ImageWrite => note(Kind::Memory, &|| {
                // SAFETY: the kernel has just read this descriptor.
                let ImageDescriptor { width, height, layers, .. } = unsafe { *(a as *const ImageDescriptor) };
                let verb = if code.hook == Hook::ImageRead { "read" } else { "write" };
                let (image, [x, y, z]) =
                    (title(checker.images.get(&a).copied().unwrap_or_default()), [b, c, d].map(|bits| bits as i32));
                format!("out-of-bounds {verb} at ({x}, {y}, {z}) of {image}, an image of {width} x {height} x {layers}")
            }),
            Hook::UninitBranch => note(Kind::Uninit, &|| uninit("decides a branch")),
            Hook::UninitAddress => note(Kind::Uninit, &|| uninit("is part of an address")),
            Hook::UninitOutput => note(Kind::Uninit, &|| uninit("is stored in global memory")),
            Hook::CopyOut => {
                let mut data = checker.catalogue.data_ranges[c as usize].iter().flat_map(Clone::clone);
                // SAFETY: the copy's source has passed its check, and its shadow is as large.
                if let Some(offset) = data.find(|&offset| unsafe { *(b as *const u8).add(offset as usize) } != u8::MAX)
                {
                    note(Kind::Uninit, &|| {
                        uninit(&format!("is stored in global memory, at byte {offset} of a struct"))
                    });
                }
            }
            Hook::DivisionByZero => note(Kind::Arithmetic, &|| "integer division by zero".into()),
            Hook::DivisionOverflow => {
                note(Kind::Arithmetic, &|| "the least integer is divided by -1, which overflows".into())
            }
            Hook::WideOperand => {
                note(Kind::Arithmetic, &|| format!("a factor of {} does not fit in 24 bits", a as i64))
            }
            hook => unreachable!("{hook:?} is no fault"),
        }
    }
}
