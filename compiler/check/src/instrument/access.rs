//! Loads, stores, copies and atomics: their bounds, their shadows, and what the race detector is told of them.

use super::function::Copier;
use super::plain_name;
use super::pointers::space_of;
use super::tracked::{Tracked, bits_type};
use super::writer::Writer;
use crate::Kind;
use crate::protocol::{Extent, Hook, ObjectId};
use crate::usage::slot_of;
use cranecl_ir::*;

/// One pointer's part in an access.
#[derive(Clone, Copy)]
struct Use {
    pointer: Tracked,
    /// The flags of an extent that forbid it.
    forbidden_by: u64,
}

fn reading(pointer: Tracked) -> Use {
    Use { pointer, forbidden_by: Extent::NO_READS }
}

fn writing(pointer: Tracked) -> Use {
    Use { pointer, forbidden_by: Extent::NO_WRITES }
}

impl Writer {
    fn space(&self, pointer: Tracked) -> AddressSpace {
        space_of(self.type_of(pointer.value)).expect("accesses take pointers")
    }

    fn has_shadows(&self) -> bool {
        self.kinds.contains(Kind::Uninit)
    }

    /// The offsets below this are allowed.
    fn limit(&mut self, Use { pointer, forbidden_by }: Use, bytes: u32) -> Value {
        let size = self.binary_constant(BinaryOp::And, pointer.extent, Extent::BYTES);
        let room = self.binary_constant(BinaryOp::Sub, size, u64::from(bytes).wrapping_sub(1));
        let limit = self.binary_constant(BinaryOp::SMax, room, 0);
        if matches!(self.space(pointer), AddressSpace::Private | AddressSpace::Local) {
            return limit;
        }
        let flags = self.binary_constant(BinaryOp::And, pointer.extent, forbidden_by);
        let (is_forbidden, none) = (self.any(flags), self.word(0));
        self.select(is_forbidden, none, limit)
    }

    /// Performs an access if it is allowed. Otherwise it is reported, and gives zeros of these types.
    fn guarded(
        &mut self,
        uses: &[Use],
        (bytes, align): (u32, u16),
        results: &[Type],
        perform: impl Fn(&mut Self) -> Values,
    ) -> Values {
        uses.iter().for_each(|each| self.report_poison(Hook::UninitAddress, each.pointer));
        let limits = Values::from_iter(uses.iter().map(|&each| self.limit(each, bytes)));
        let all = |out: &mut Self, test: &dyn Fn(&mut Self, Value, Value) -> Value| {
            let tests =
                Values::from_iter(uses.iter().zip(&limits).map(|(each, &limit)| test(out, each.pointer.offset, limit)));
            tests.into_iter().reduce(|a, b| out.binary(BinaryOp::And, a, b)).expect("an access has a pointer")
        };
        let surely_allowed = all(self, &|out, offset, limit| out.emit(Op::Within(align), Type::BOOL, &[offset, limit]));
        // Vector code comes to the second arm if any of its work-items is at fault, and there looks at each.
        self.usually(surely_allowed, &perform, |out| {
            let is_allowed = all(out, &|out, offset, limit| {
                let excess = out.binary_constant(BinaryOp::And, offset, u64::from(align) - 1);
                let tests =
                    [out.compare(Condition::ULt, offset, limit), out.compare_constant(Condition::Eq, excess, 0)];
                out.binary(BinaryOp::And, tests[0], tests[1])
            });
            out.usually(is_allowed, &perform, |out| {
                let align = out.word(align.into());
                for Use { pointer, forbidden_by } in uses {
                    let hook = if *forbidden_by == Extent::NO_READS { Hook::BadRead } else { Hook::BadWrite };
                    out.call_host(hook, bytes, &[pointer.offset, pointer.extent, align]);
                }
                results.iter().map(|&ty| out.constant(ty, 0)).collect()
            })
        })
    }

    /// Tells the race detector of an access.
    fn touch(&mut self, hook: Hook, pointer: Tracked, bytes: u32, digest: impl FnOnce(&mut Self) -> Value) {
        let may_race = match self.space(pointer) {
            _ if !self.kinds.contains(Kind::Races) => return,
            AddressSpace::Private | AddressSpace::Constant => return,
            AddressSpace::Local => self.constant(Type::BOOL, 1),
            AddressSpace::Global | AddressSpace::Generic => self.compare_constant(Condition::SLt, pointer.extent, 0),
        };
        self.when(may_race, false, |out| {
            let digest = digest(out);
            out.call_host(hook, bytes, &[pointer.offset, pointer.extent, digest]);
        });
    }

    fn digest(&mut self, value: Value) -> Value {
        (0..self.type_of(value).lanes).fold(self.word(0), |digest, lane| {
            let lane = self.extract(value, lane);
            let word = self.widened(lane);
            self.mix(digest, word)
        })
    }

    fn object_of(&mut self, pointer: Tracked) -> Value {
        let high = self.binary_constant(BinaryOp::LShr, pointer.extent, Extent::OBJECT_SHIFT.into());
        let object = self.binary_constant(BinaryOp::And, high, (1 << ObjectId::BITS) - 1);
        self.resize(object, Scalar::I32, CastOp::ZeroExtend)
    }

    fn load_poison(&mut self, ty: Type, pointer: Tracked, access: Access) -> Option<Value> {
        let written = self
            .has_shadows()
            .then(|| self.load(bits_type(ty), pointer.shadow, Access { volatile: false, ..access }))?;
        Some(self.not(written))
    }

    /// Poison that reaches global memory is reported there, once, and goes no further.
    fn store_poison(&mut self, pointer: Tracked, poison: Value, access: Access) {
        if self.has_shadows() {
            let is_output = self.space(pointer) == AddressSpace::Global;
            let written = if is_output { self.constant(self.type_of(poison), u64::MAX) } else { self.not(poison) };
            self.store(pointer.shadow, written, Access { volatile: false, ..access });
        }
    }

    /// From a value and, if there are shadows, its poison.
    fn fetched(&mut self, pointer: Tracked, results: &[Value]) -> Tracked {
        let clean = self.clean(results[0]);
        let Some(&poison) = results.get(1) else { return clean };
        let (is_poisoned, object) = (self.any(poison), self.object_of(pointer));
        Tracked { poison, origin: self.select(is_poisoned, object, clean.origin), ..clean }
    }

    fn fetched_types(&self, ty: Type) -> Vec<Type> {
        std::iter::once(ty).chain(self.has_shadows().then(|| bits_type(ty))).collect()
    }

    fn clear(&mut self, pointer: Tracked, bytes: u32, access: Access) {
        self.emit(Op::Clear(bytes, access), Type::VOID, &[pointer.value]);
        self.mark_written(pointer, bytes, access);
    }

    fn mark_written(&mut self, pointer: Tracked, bytes: u32, access: Access) {
        const INLINE_BYTES: u32 = 256;
        if !self.has_shadows() {
            return;
        }
        if bytes > INLINE_BYTES {
            let [bytes, ones] = [bytes.into(), u8::MAX.into()].map(|bits| self.word(bits));
            self.call_host(Hook::Fill, 0, &[pointer.shadow, bytes, ones]);
            return;
        }
        let step = u32::from(access.align).min(8).min(1 << bytes.trailing_zeros().min(3));
        let ones = self.constant(Type::of(Scalar::integer(8 * step)), u64::MAX);
        for offset in (0..bytes).step_by(step as usize) {
            let address = self.pointer_offset(pointer.shadow, offset.into());
            self.store(address, ones, Access::aligned(step));
        }
    }
}

impl Copier<'_> {
    pub fn access(&mut self, value: Value, operands: &[Tracked]) -> Option<Tracked> {
        let Instruction { op, ty, .. } = self.source[value];
        match (op, operands) {
            (Op::Load(access), &[pointer]) => return Some(self.load(value, pointer, access)),
            (Op::Atomic(operation, order, _), [pointer, rest @ ..]) => {
                if order != MemoryOrder::Relaxed {
                    self.note_fence();
                }
                return self.atomic(op, operation, ty, *pointer, rest);
            }
            (Op::Store(access), &[pointer, stored]) => self.store(value, pointer, stored, access),
            (Op::Copy(bytes, access), &[to, from]) => self.copy(value, [to, from], bytes, access),
            (Op::Clear(bytes, access), &[pointer]) => self.clear(value, pointer, bytes, access),
            _ => unreachable!("{op} is no access"),
        }
        None
    }

    fn is_asynchronous(&self) -> bool {
        !self.is_users() && plain_name(self.function).starts_with("async_")
    }

    fn load(&mut self, value: Value, pointer: Tracked, access: Access) -> Tracked {
        let wanted = self.source[value].ty;
        let ty = if wanted.scalar.is_pointer() { Type::I64 } else { wanted };
        let hook = match self.first_guesses[value] {
            _ if self.is_asynchronous() => Hook::AsyncRead,
            true => Hook::FirstGuess,
            false => Hook::Read,
        };
        let out = &mut self.out;
        out.touch(hook, pointer, ty.bytes(), |out| out.word(0));
        let results = out.guarded(&[reading(pointer)], (ty.bytes(), access.align), &out.fetched_types(ty), |out| {
            std::iter::once(out.load(ty, pointer.value, access)).chain(out.load_poison(ty, pointer, access)).collect()
        });
        let loaded = out.fetched(pointer, &results);
        if wanted.scalar.is_pointer() { out.recall(loaded, wanted) } else { loaded }
    }

    fn store(&mut self, value: Value, pointer: Tracked, mut stored: Tracked, access: Access) {
        let ty = self.out.type_of(stored.value);
        let is_output = self.out.space(pointer) == AddressSpace::Global;
        let is_printed = slot_of(self.source, self.source[value].args[0]).is_some_and(|slot| self.printed[slot]);
        if ty.scalar.is_pointer() && !is_output && !is_printed {
            stored.value = self.out.remember(stored);
        }
        // Asynchronous copies move three lanes as four.
        if self.is_asynchronous() && self.function.name.contains("3*") {
            let none = self.out.constant(bits_type(ty).lane(), 0);
            stored.poison = self.out.insert(stored.poison, 3, none);
        }
        let (hook, out) = (if self.is_asynchronous() { Hook::AsyncWrite } else { Hook::Write }, &mut self.out);
        if is_output {
            out.report_poison(Hook::UninitOutput, stored);
        }
        out.touch(hook, pointer, ty.bytes(), |out| out.digest(stored.value));
        out.guarded(&[writing(pointer)], (ty.bytes(), access.align), &[], |out| {
            out.store(pointer.value, stored.value, access);
            out.store_poison(pointer, stored.poison, access);
            Values::new()
        });
    }

    fn copy(&mut self, value: Value, [to, from]: [Tracked; 2], bytes: u32, access: Access) {
        let ranges = self.notes().and_then(|notes| notes.data_bytes.get(&value)).cloned();
        let data = ranges.filter(|_| self.checks(Kind::Uninit)).map(|ranges| {
            self.program.catalogue.data_ranges.push(ranges);
            self.out.word(self.program.catalogue.data_ranges.len() as u64 - 1)
        });
        self.out.touch(Hook::Read, from, bytes, |out| out.word(0));
        let is_done = self.out.guarded(&[writing(to), reading(from)], (bytes, access.align), &[Type::BOOL], |out| {
            out.touch(Hook::WriteCopy, to, bytes, |_| from.value);
            out.emit(Op::Copy(bytes, access), Type::VOID, &[to.value, from.value]);
            if let Some(data) = data {
                let origin = out.object_of(from);
                out.call_host(Hook::CopyOut, 0, &[origin, from.shadow, data]);
            }
            match out.space(to) {
                _ if !out.has_shadows() => {}
                AddressSpace::Global => out.mark_written(to, bytes, access),
                _ => {
                    _ = out.emit(
                        Op::Copy(bytes, Access { volatile: false, ..access }),
                        Type::VOID,
                        &[to.shadow, from.shadow],
                    )
                }
            }
            Values::from_slice(&[out.constant(Type::BOOL, 1)])
        });
        // Like any bad read it gives zeros, so that one fault is not followed by others.
        if self.out.space(to) == AddressSpace::Private {
            self.out.usually(
                is_done[0],
                |_| Values::new(),
                |out| {
                    let limit = out.limit(writing(to), bytes);
                    let fits = out.compare(Condition::ULt, to.offset, limit);
                    out.when(fits, false, |out| out.clear(to, bytes, access));
                    Values::new()
                },
            );
        }
    }

    fn clear(&mut self, value: Value, pointer: Tracked, bytes: u32, access: Access) {
        if self.notes().is_some_and(|notes| notes.declarations.contains(&value)) {
            if self.out.has_shadows() {
                self.out.emit(Op::Clear(bytes, Access { volatile: false, ..access }), Type::VOID, &[pointer.shadow]);
            }
            return;
        }
        self.out.touch(Hook::Write, pointer, bytes, |out| out.word(0));
        self.out.guarded(&[writing(pointer)], (bytes, access.align), &[], |out| {
            out.clear(pointer, bytes, access);
            Values::new()
        });
    }

    fn atomic(
        &mut self,
        op: Op,
        operation: AtomicOp,
        result: Type,
        pointer: Tracked,
        rest: &[Tracked],
    ) -> Option<Tracked> {
        let out = &mut self.out;
        let ty = rest.first().map_or(result, |operand| out.type_of(operand.value));
        let access = Access::aligned(ty.bytes());
        let (hook, forbidden_by) = match operation {
            AtomicOp::Load => (Hook::AtomicRead, Extent::NO_READS),
            AtomicOp::Store => (Hook::AtomicWrite, Extent::NO_WRITES),
            _ => (Hook::AtomicWrite, Extent::NO_READS | Extent::NO_WRITES),
        };
        out.touch(hook, pointer, ty.bytes(), |out| out.word(0));
        let args = Values::from_iter(std::iter::once(&pointer).chain(rest).map(|operand| operand.value));
        let types = if result == Type::VOID { Vec::new() } else { out.fetched_types(ty) };
        let results = out.guarded(&[Use { pointer, forbidden_by }], (ty.bytes(), access.align), &types, |out| {
            let old_poison = out.load_poison(ty, pointer, access);
            if let (Some(poison), Some(&operand)) = (old_poison, rest.last()) {
                let old = out.fetched(pointer, &[operand.value, poison]);
                let new = match operation {
                    AtomicOp::Store | AtomicOp::Exchange => operand,
                    _ => out.compute(Op::Binary(BinaryOp::Add), ty, &[old, operand]),
                };
                if out.space(pointer) == AddressSpace::Global {
                    out.report_poison(Hook::UninitOutput, new);
                }
                out.store_poison(pointer, new.poison, access);
            }
            std::iter::once(out.emit(op, result, &args)).chain(old_poison).take(types.len()).collect()
        });
        (result != Type::VOID).then(|| out.fetched(pointer, &results))
    }
}
