//! What comes before each access: the test of its bounds, and word to the race detector.

use super::pointers::space_of;
use super::tracked::Tracked;
use super::writer::Writer;
use crate::Kind;
use crate::protocol::{Extent, Hook, Traits};
use cranecl_ir::*;

/// One pointer's part in an access.
#[derive(Clone, Copy)]
pub struct Use {
    pointer: Tracked,
    forbidden_by: Traits,
    stray: Hook,
}

pub fn reading(pointer: Tracked) -> Use {
    Use { pointer, forbidden_by: Traits::NO_READS, stray: Hook::StrayRead }
}

pub fn writing(pointer: Tracked) -> Use {
    Use { pointer, forbidden_by: Traits::NO_WRITES, stray: Hook::StrayWrite }
}

pub fn updating(pointer: Tracked) -> Use {
    Use { pointer, forbidden_by: Traits::NO_READS | Traits::NO_WRITES, stray: Hook::StrayUpdate }
}

impl Writer {
    fn space(&self, pointer: Tracked) -> AddressSpace {
        space_of(self.type_of(pointer.value)).expect("accesses take pointers")
    }

    pub fn has_shadows(&self) -> bool {
        self.kinds.contains(Kind::Uninit)
    }

    pub fn leads_to(&mut self, pointer: Tracked, space: AddressSpace) -> Value {
        match self.space(pointer) {
            AddressSpace::Generic => self.emit(Op::InSpace(space), Type::BOOL, &[pointer.value]),
            own => self.constant(Type::BOOL, (own == space).into()),
        }
    }

    /// The offsets below this are allowed.
    pub fn limit(&mut self, Use { pointer, forbidden_by, .. }: Use, bytes: u32) -> Value {
        let size = self.binary_constant(BinaryOp::And, pointer.extent, Extent::BYTES);
        let room = self.binary_constant(BinaryOp::Sub, size, u64::from(bytes).wrapping_sub(1));
        let limit = self.binary_constant(BinaryOp::SMax, room, 0);
        if matches!(self.space(pointer), AddressSpace::Private | AddressSpace::Local) {
            return limit;
        }
        let (is_forbidden, none) = (self.has_bits(pointer.extent, forbidden_by.bits()), self.word(0));
        self.select(is_forbidden, none, limit)
    }

    /// The host is shown no other address, as a private variable whose address it saw could not live in registers.
    fn address_if_loose(&mut self, pointer: Tracked) -> Value {
        let is_loose = self.has_bits(pointer.extent, Traits::LOOSE.bits());
        let null = self.constant(self.type_of(pointer.value), 0);
        self.select(is_loose, pointer.value, null)
    }

    /// Performs an access if it is allowed. Otherwise it is reported, and gives zeros of these types.
    pub fn guarded<const N: usize>(
        &mut self,
        uses: [Use; N],
        (bytes, align): (u32, u16),
        results: &[Type],
        perform: impl Fn(&mut Self, [Tracked; N]) -> Values,
    ) -> Values {
        uses.iter().for_each(|each| self.report_poison(Hook::UninitAddress, each.pointer));
        let limits = uses.map(|each| self.limit(each, bytes));
        let all = |out: &mut Self, test: &dyn Fn(&mut Self, Value, Value) -> Value| {
            let tests =
                Values::from_iter(uses.iter().zip(limits).map(|(each, limit)| test(out, each.pointer.offset, limit)));
            tests.into_iter().reduce(|a, b| out.binary(BinaryOp::And, a, b)).expect("an access has a pointer")
        };
        let surely_allowed = all(self, &|out, offset, limit| out.emit(Op::Within(align), Type::BOOL, &[offset, limit]));
        // Vector code comes to the second arm if any of its work-items is at fault, and there looks at each.
        let look_at_each = |out: &mut Self| {
            let is_allowed = all(out, &|out, offset, limit| {
                let excess = out.binary_constant(BinaryOp::And, offset, u64::from(align) - 1);
                let tests =
                    [out.compare(Condition::ULt, offset, limit), out.compare_constant(Condition::Eq, excess, 0)];
                out.binary(BinaryOp::And, tests[0], tests[1])
            });
            let pass = |out: &mut Self| Values::from_slice(&[out.word(1); N]);
            let answers = out.usually(is_allowed, pass, |out| {
                let ask = |Use { pointer, stray, .. }: Use| {
                    let operands =
                        [pointer.offset, pointer.extent, out.word(align.into()), out.address_if_loose(pointer)];
                    out.call_host(stray, bytes, &operands)
                };
                uses.into_iter().map(ask).collect()
            });
            let least = answers.iter().copied().reduce(|a, b| out.binary(BinaryOp::UMin, a, b));
            let is_performed = out.any(least.expect("an access has a pointer"));
            out.usually(
                is_performed,
                |out| {
                    let pointers = std::array::from_fn(|index| out.relocated(uses[index].pointer, answers[index]));
                    perform(out, pointers)
                },
                |out| results.iter().map(|&ty| out.constant(ty, 0)).collect(),
            )
        };
        self.usually(surely_allowed, |out| perform(out, uses.map(|each| each.pointer)), look_at_each)
    }

    /// A loose pointer with the shadow that the host has found for it.
    fn relocated(&mut self, pointer: Tracked, answer: Value) -> Tracked {
        if !self.has_shadows() {
            return pointer;
        }
        let tests =
            [self.has_bits(pointer.extent, Traits::LOOSE.bits()), self.compare_constant(Condition::Ne, answer, 1)];
        let is_elsewhere = self.binary(BinaryOp::And, tests[0], tests[1]);
        let found = self.cast(CastOp::Bitcast, self.type_of(pointer.shadow), answer);
        Tracked { shadow: self.select(is_elsewhere, found, pointer.shadow), ..pointer }
    }

    /// Tells the race detector of an access.
    pub fn touch(&mut self, hook: Hook, pointer: Tracked, bytes: u32, digest: impl FnOnce(&mut Self) -> Value) {
        if !self.kinds.contains(Kind::Races)
            || matches!(self.space(pointer), AddressSpace::Private | AddressSpace::Constant)
        {
            return;
        }
        let may_race = self.has_bits(pointer.extent, Traits::MAY_RACE.bits());
        self.when(may_race, false, |out| {
            let operands = [pointer.offset, pointer.extent, digest(out), out.address_if_loose(pointer)];
            out.call_host(hook, bytes, &operands);
        });
    }

    pub fn digest(&mut self, value: Value) -> Value {
        (0..self.type_of(value).lanes).fold(self.word(0), |digest, lane| {
            let lane = self.extract(value, lane);
            let word = self.widened(lane);
            self.mix(digest, word)
        })
    }
}
