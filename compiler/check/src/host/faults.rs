//! Puts into words the faults that checked code has found by itself.

use super::journal::Entry;
use super::worker::{Culprit, Worker};
use super::{Checker, Failure};
use crate::Kind;
use crate::protocol::{Code, Extent, Hook, ObjectId, Traits};
use cranecl_ir::ImageDescriptor;

pub(super) fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

#[derive(Clone, Copy)]
enum Problem {
    OutOfBounds,
    ReadOnly,
    WriteOnly,
    Misaligned,
}

impl Problem {
    fn of(is_inside: bool, is_aligned: bool, forbidding: Traits) -> Option<Self> {
        Some(match () {
            () if !is_inside => Self::OutOfBounds,
            () if forbidding.contains(Traits::NO_WRITES) => Self::ReadOnly,
            () if !is_aligned => Self::Misaligned,
            () if forbidding.contains(Traits::NO_READS) => Self::WriteOnly,
            () => return None,
        })
    }

    fn describe(self, checker: &Checker, code: Code, (offset, extent): (u64, Extent), align: u64) -> String {
        // An atomic update does both.
        let verb = if code.hook() == Hook::StrayRead || matches!(self, Self::WriteOnly) { "read" } else { "write" };
        let (access, objects) = (format!("{verb} of {}", bytes(code.bytes())), &checker.objects);
        let at = objects.position(offset, extent);
        match self {
            _ if [ObjectId::NONE, ObjectId::HOST_MEMORY].contains(&extent.object()) => {
                format!("{access} through a pointer that is null or leads to no object")
            }
            _ if extent.bytes() == 0 => {
                format!("{access} at offset {} of {}, which is null", offset as i64, objects.title(extent.object()))
            }
            Self::OutOfBounds => format!("out-of-bounds {access} {at}"),
            Self::ReadOnly => format!("{access} {at} and is read-only"),
            Self::WriteOnly => format!("{access} {at} and is write-only"),
            Self::Misaligned => format!("misaligned {access} {at}; it needs a multiple of {align}"),
        }
    }
}

impl Worker<'_> {
    /// Answers as [`Hook::StrayRead`] says. A copy that fails its test asks about both its ends, so one may be sound.
    pub(super) fn stray(
        &mut self,
        code: Code,
        item: u64,
        (mut offset, mut extent, address): (u64, Extent, u64),
        align: u64,
    ) -> Result<u64, Failure> {
        let forbidden_by = match code.hook() {
            Hook::StrayRead => Traits::NO_READS,
            Hook::StrayWrite => Traits::NO_WRITES,
            _ => Traits::NO_READS | Traits::NO_WRITES,
        };
        let (mut is_inside, mut shadow) = (extent.holds(offset, code.bytes()), 0);
        if extent.traits().contains(Traits::LOOSE)
            && let Some(object) = self.locate(item, (address, code.bytes()), extent, forbidden_by)?
        {
            (is_inside, offset, extent) = (true, object.offset_of(address), object.extent);
            shadow = match object.shadow {
                0 => self.checker.objects.all_written(code.bytes())?,
                _ => object.shadow_of(address),
            };
        }
        let is_aligned = offset.is_multiple_of(align) || !self.checker.catalogue.kinds.contains(Kind::Memory);
        let Some(problem) = Problem::of(is_inside, is_aligned, extent.traits() & forbidden_by) else {
            return Ok(shadow.max(1));
        };
        self.accuse(code, item, Kind::Memory, |checker| problem.describe(checker, code, (offset, extent), align));
        Ok(0)
    }

    /// One that has left its object as well was reported for that.
    pub(super) fn stray_index(
        &mut self,
        code: Code,
        item: u64,
        (offset, extent): (u64, Extent),
        index: i64,
        length: u64,
    ) {
        if extent.holds(offset, code.bytes()) || extent.traits().contains(Traits::LOOSE) {
            self.accuse(code, item, Kind::Memory, |checker| {
                let whole = checker.objects.title(extent.object());
                format!("index {index} is outside a row or member of {whole} that has {length} elements")
            });
        }
    }

    pub(super) fn outside_image(&mut self, code: Code, item: u64, image: (u64, ImageDescriptor), at: [u64; 3]) {
        let (address, descriptor @ ImageDescriptor { width, height, layers, .. }) = image;
        self.accuse(code, item, Kind::Memory, |checker| {
            let (verb, [x, y, z]) =
                (if code.hook() == Hook::ImageRead { "read" } else { "write" }, at.map(|bits| bits as i32));
            let image = checker.objects.title(checker.images.get(&address).map_or(ObjectId::NONE, |image| image.extent.object()));
            let size = format!("an image of {width} x {height} x {layers}");
            match ((at[0] >> 32) as i32, descriptor.levels() - 1) {
                (0, 0) => format!("out-of-bounds {verb} at ({x}, {y}, {z}) of {image}, {size}"),
                (level, last) => format!(
                    "out-of-bounds {verb} at ({x}, {y}, {z}) in level {level} of {image}, {size} whose last level is {last}"
                ),
            }
        });
    }

    /// For [`Hook::CopyOut`], `byte` is the first that was never written.
    pub(super) fn unwritten(&mut self, code: Code, item: u64, origin: ObjectId, byte: u32) {
        let what = || match code.hook() {
            Hook::UninitBranch => "decides a branch".into(),
            Hook::UninitAddress => "is part of an address".into(),
            Hook::CopyOut => format!("is stored in global memory, at byte {byte} of a struct"),
            _ => "is stored in global memory".into(),
        };
        match self.checker.catalogue.objects.get(origin.0 as usize).and_then(|object| object.shuffle) {
            Some(shuffle) => self.note((shuffle, Kind::Uninit, false), Culprit::Global(item), |_| {
                let message = format!("this reads a lane that is inactive or absent, and the value {}", what());
                (message, Some((code.place(), "the value is used here".into())))
            }),
            None => self.accuse(code, item, Kind::Uninit, |checker| {
                format!("a value that was never written {}; it comes from {}", what(), checker.objects.title(origin))
            }),
        }
    }

    pub(super) fn arithmetic(&mut self, code: Code, item: u64, operand: i64) {
        self.accuse(code, item, Kind::Arithmetic, |_| match code.hook() {
            Hook::DivisionByZero => "integer division by zero".into(),
            Hook::DivisionOverflow => "the least integer is divided by -1, which overflows".into(),
            _ => format!("a factor of {operand} does not fit in 24 bits"),
        });
    }

    pub(super) fn bad_number(&mut self, entry: &Entry) {
        let (code, lane) = (entry.code, entry.first_lane());
        let (kind, message) = match code.hook() {
            Hook::SignedOverflow => {
                (Kind::Portable, "signed arithmetic overflows, which a GPU's compiler takes never to happen")
            }
            Hook::WildConversion => (
                Kind::Portable,
                "a number is converted to an integer that can't hold it, which GPUs do in different ways",
            ),
            _ if entry.position(lane) != 0 => (Kind::Float, "this makes a NaN from finite values"),
            _ => (Kind::Float, "this makes an infinity from finite values"),
        };
        let (key, culprit) = ((code.place(), kind, kind == Kind::Portable), self.culprit(entry.item(lane)));
        self.note_many(key, culprit, entry.lanes.count_ones().into(), |_| (message.into(), None));
    }

    fn accuse(&mut self, code: Code, item: u64, kind: Kind, message: impl FnOnce(&Checker) -> String) {
        self.note((code.place(), kind, false), Culprit::Global(item), |worker| (message(worker.checker), None));
    }
}
