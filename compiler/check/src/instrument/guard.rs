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
    pub fn space(&self, pointer: Tracked) -> AddressSpace {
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

    /// A loose pointer with the shadow that the host has found for it. Outside its object, it has no labels.
    fn relocated(&mut self, mut pointer: Tracked, answer: Value) -> Tracked {
        if self.has_holders {
            let bytes = self.binary_constant(BinaryOp::And, pointer.extent, Extent::BYTES);
            let (is_inside, plain) = (
                self.compare(Condition::ULt, pointer.offset, bytes),
                self.binary_constant(BinaryOp::And, pointer.extent, !Traits::HOLDS.bits()),
            );
            pointer.extent = self.select(is_inside, pointer.extent, plain);
        }
        if !self.has_shadows() {
            return pointer;
        }
        let tests =
            [self.has_bits(pointer.extent, Traits::LOOSE.bits()), self.compare_constant(Condition::Ne, answer, 1)];
        let is_elsewhere = self.binary(BinaryOp::And, tests[0], tests[1]);
        // A pointer made from a number would keep the vectoriser from taking objects to be small.
        let (own, zero) = (self.bits(pointer.shadow), self.word(0));
        let distance = self.binary(BinaryOp::Sub, answer, own);
        let distance = self.select(is_elsewhere, distance, zero);
        Tracked {
            shadow: if distance == zero { pointer.shadow } else { self.pointer_add(pointer.shadow, distance) },
            ..pointer
        }
    }

    /// Whether the host may want to hear of accesses through this pointer.
    pub fn is_followed(&self, pointer: Tracked) -> bool {
        match self.space(pointer) {
            AddressSpace::Private | AddressSpace::Constant => false,
            AddressSpace::Local => self.kinds.follow_races(),
            AddressSpace::Global | AddressSpace::Generic => self.kinds.follow_races() || self.kinds.contains(Kind::Api),
        }
    }

    pub fn position(&mut self, extent: Value, offset: Value) -> Value {
        let object = self.binary_constant(BinaryOp::And, extent, Extent::OBJECT);
        self.binary(BinaryOp::Add, object, offset)
    }

    /// Tells the race detector of an access.
    pub fn touch(&mut self, hook: Hook, pointer: Tracked, bytes: u32, datum: impl FnOnce(&mut Self) -> Value) {
        if !self.is_followed(pointer) {
            return;
        }
        let may_race = self.has_bits(pointer.extent, Traits::MAY_RACE.bits());
        self.when(may_race, false, |out| {
            let (datum, is_loose) = (datum(out), out.has_bits(pointer.extent, Traits::LOOSE.bits()));
            let is_sure = out.not(is_loose);
            let usual = |out: &mut Self| {
                let (code, operands) = (out.code(hook, bytes), [out.position(pointer.extent, pointer.offset), datum]);
                if hook == Hook::WriteCopy {
                    _ = out.call_host(hook, bytes, &operands)
                } else {
                    out.journal_code(hook, code, &operands)
                }
                Values::new()
            };
            out.usually(is_sure, usual, |out| {
                out.call_host(hook, bytes, &[pointer.value, datum, pointer.extent]);
                Values::new()
            });
        });
    }

    /// For a write of this value.
    pub fn datum(&mut self, value: Value) -> Value {
        match self.type_of(value) {
            ty if !ty.is_vector() => value,
            ty if matches!(ty.bytes(), 2 | 4 | 8) => {
                self.cast(CastOp::Bitcast, Type::of(Scalar::integer(8 * ty.bytes())), value)
            }
            _ => self.digest_of_lanes(value),
        }
    }

    pub fn digest_of_lanes(&mut self, value: Value) -> Value {
        let lanes = Values::from_iter((0..self.type_of(value).lanes).map(|lane| self.extract(value, lane)));
        self.digest(&lanes)
    }

    /// An `I32`, each byte of which depends on all of these scalars.
    pub fn digest(&mut self, scalars: &[Value]) -> Value {
        use BinaryOp::*;
        let mut digest = self.constant(Type::I32, 0);
        for &scalar in scalars {
            let bits = self.bits(scalar);
            for shift in (0..self.type_of(bits).scalar.bits()).step_by(32) {
                let half = self.binary_constant(LShr, bits, shift.into());
                let half = self.resize(half, Scalar::I32, CastOp::ZeroExtend);
                let turned = self.binary_constant(Rotl, digest, 13);
                let sum = self.binary(Add, turned, half);
                digest = self.binary_constant(Mul, sum, 0x9e37_79b9);
            }
        }
        [16, 8].into_iter().fold(digest, |digest, shift| {
            let high = self.binary_constant(LShr, digest, shift);
            self.binary(Xor, digest, high)
        })
    }
}
