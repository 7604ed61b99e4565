//! Loads, stores, copies and atomics, each within its guard and with its shadow.

use super::function::Copier;
use super::guard::{reading, updating, writing};
use super::shadow::INLINE_BYTES;
use super::tracked::Tracked;
use super::writer::Writer;
use crate::Kind;
use crate::protocol::Hook;
use crate::sources::Node;
use cranecl_ir::*;

impl Copier<'_> {
    pub fn access(&mut self, value: Value, operands: &[Tracked]) -> Option<Tracked> {
        let (result, Instruction { op, args, .. }) = (self.guarded_access(value, operands), &self.source[value]);
        let (pointers, bytes) = match *op {
            Op::Copy(bytes, _) => (2, bytes),
            Op::Clear(bytes, _) => (1, bytes),
            _ => (1, self.source[args.get(1).copied().unwrap_or(value)].ty.bytes()),
        };
        (0..pointers).for_each(|index| self.check_subscripts(args[index], operands[index], bytes));
        result
    }

    /// Such an access stays within its object, so it is performed, as on a GPU.
    fn check_subscripts(&mut self, mut address: Value, pointer: Tracked, bytes: u32) {
        while self.checks(Kind::Memory) && self.source[address].op == Op::PointerAdd {
            if let Some(&Subscript { index, length }) = self.notes().and_then(|notes| notes.subscripts.get(&address)) {
                let index = self.tracked(index).value;
                self.out.unless_below(index, length, |out| {
                    let length = out.word(length);
                    let is_outside = out.compare(Condition::ULe, length, index);
                    out.when(is_outside, true, |out| {
                        _ = out.call_host(Hook::StrayIndex, bytes, &[pointer.offset, pointer.extent, index, length])
                    });
                });
            }
            address = self.source[address].args[0];
        }
    }

    fn guarded_access(&mut self, value: Value, operands: &[Tracked]) -> Option<Tracked> {
        let Instruction { op, ty, .. } = self.source[value];
        match (op, operands) {
            (Op::Load(access), &[pointer]) => return Some(self.load(value, pointer, access)),
            (Op::Atomic(operation, order, scope), _) => {
                self.out.imply_ordering(order, scope);
                return self.atomic(op, operation, ty, operands);
            }
            (Op::Store(access), &[pointer, stored]) => self.store(pointer, stored, access),
            (Op::Copy(bytes, access), &[to, from]) => self.copy(value, [to, from], bytes, access),
            (Op::Clear(bytes, access), &[pointer]) => self.clear(value, pointer, bytes, access),
            _ => unreachable!("{op} is no access"),
        }
        None
    }

    fn load(&mut self, value: Value, pointer: Tracked, access: Access) -> Tracked {
        let (ty, out) = (self.source[value].ty, &mut self.out);
        let hook = if self.first_guesses.contains(&Node::Value(value)) { Hook::FirstGuess } else { Hook::Read };
        out.touch(hook, pointer, ty.bytes(), |out| out.word(0));
        let (mut types, is_pointer) = (out.fetched_types(ty), ty.scalar.is_pointer());
        let own = types.len();
        types.extend(Writer::look_up_types(ty).into_iter().filter(|_| is_pointer));
        let results = out.guarded([reading(pointer)], (ty.bytes(), access.align), &types, |out, [pointer]| {
            let mut results = Values::from_slice(&[out.load(ty, pointer.value, access)]);
            results.extend(out.load_poison(ty, pointer, access));
            if is_pointer {
                results.extend(out.look_up(pointer, results[0]))
            } else {
                out.give_up_labels(pointer, ty.bytes())
            }
            results
        });
        let loaded = out.fetched(pointer, &results[..own]);
        let Some((&has_label, label)) = results[own..].split_first() else { return loaded };
        let recall = |out: &mut Writer| {
            let Tracked { offset, extent, shadow, .. } = out.recall(loaded, false);
            Values::from_slice(&[offset, extent, shadow])
        };
        let parts = out.either(has_label, false, |_| label.into(), recall);
        Tracked { offset: parts[0], extent: parts[1], shadow: parts[2], ..loaded }
    }

    fn store(&mut self, pointer: Tracked, stored: Tracked, access: Access) {
        let may_be_recalled = self.program.recalls && self.out.type_of(stored.value).scalar.is_pointer();
        let reported =
            if self.is_users() || !self.out.has_shadows() { stored } else { self.out.without_padding(stored) };
        let (bytes, out) = (self.out.type_of(stored.value).bytes(), &mut self.out);
        out.report_output(pointer, reported);
        out.touch(Hook::Write, pointer, bytes, |out| out.datum(stored.value));
        out.guarded([writing(pointer)], (bytes, access.align), &[], |out, [pointer]| {
            out.store(pointer.value, stored.value, access);
            out.store_poison(pointer, stored.poison, access);
            if may_be_recalled {
                out.label_or_remember(pointer, stored);
            }
            Values::new()
        });
    }

    fn copy(&mut self, value: Value, [to, from]: [Tracked; 2], bytes: u32, access: Access) {
        let ranges = self.notes().and_then(|notes| notes.data_bytes.get(&value)).cloned();
        let data = ranges.filter(|_| self.checks(Kind::Uninit)).map(|ranges| {
            self.program.catalogue.data_ranges.push(ranges);
            self.program.catalogue.data_ranges.len() - 1
        });
        let data = data.map(|index| (index, &self.program.catalogue.data_ranges[index][..]));
        let (out, uses) = (&mut self.out, [writing(to), reading(from)]);
        out.touch(Hook::Read, from, bytes, |out| out.word(0));
        let is_done = out.guarded(uses, (bytes, access.align), &[Type::BOOL], |out, [to, from]| {
            if bytes > INLINE_BYTES {
                out.touch(Hook::WriteCopy, to, bytes, |_| from.value);
            } else {
                out.touch(Hook::Write, to, bytes, |out| {
                    let align = if matches!(bytes, 2 | 4 | 8) { 8 } else { access.align };
                    match out.load_pieces(from.value, 0..bytes, align)[..] {
                        [only] => only,
                        ref pieces => out.digest(pieces),
                    }
                });
            }
            out.emit(Op::Copy(bytes, access), Type::VOID, &[to.value, from.value]);
            out.copy_labels([to, from], bytes);
            if out.has_shadows() {
                out.copy_shadow([to, from], bytes, access, data);
            }
            Values::from_slice(&[out.constant(Type::BOOL, 1)])
        });
        // Like any bad read it gives zeros, so that one fault is not followed by others.
        let tests = [out.not(is_done[0]), out.leads_to(to, AddressSpace::Private)];
        let is_left_unset = out.binary(BinaryOp::And, tests[0], tests[1]);
        out.when(is_left_unset, true, |out| {
            let limit = out.limit(writing(to), bytes);
            let fits = out.compare(Condition::ULt, to.offset, limit);
            out.when(fits, false, |out| out.clear(to, bytes, access));
        });
    }

    fn clear(&mut self, value: Value, pointer: Tracked, bytes: u32, access: Access) {
        if self.notes().is_some_and(|notes| notes.declarations.contains(&value)) {
            if self.out.has_shadows() {
                self.out.emit(Op::Clear(bytes, Access { volatile: false, ..access }), Type::VOID, &[pointer.shadow]);
            }
            return;
        }
        self.out.touch(Hook::Write, pointer, bytes, |out| out.word(0));
        self.out.guarded([writing(pointer)], (bytes, access.align), &[], |out, [pointer]| {
            out.clear(pointer, bytes, access);
            Values::new()
        });
    }

    fn atomic(&mut self, op: Op, operation: AtomicOp, result: Type, operands: &[Tracked]) -> Option<Tracked> {
        let (out, pointer, values) = (&mut self.out, operands[0], &operands[1..]);
        let ty = values.first().map_or(result, |operand| out.type_of(operand.value));
        let access = Access::aligned(ty.bytes());
        let (hook, usage) = match operation {
            AtomicOp::Load => (Hook::AtomicRead, reading(pointer)),
            AtomicOp::Store => (Hook::AtomicWrite, writing(pointer)),
            AtomicOp::Exchange | AtomicOp::Add | AtomicOp::Sub | AtomicOp::Xor | AtomicOp::FAdd => {
                (Hook::AtomicWrite, updating(pointer))
            }
            _ => (Hook::AtomicRefine, updating(pointer)),
        };
        out.touch(hook, pointer, ty.bytes(), |out| out.word(0));
        if operation != AtomicOp::Load {
            out.release(pointer);
        }
        let args = Values::from_iter(operands.iter().map(|operand| operand.value));
        let types = if result == Type::VOID { Vec::new() } else { out.fetched_types(ty) };
        let results = out.guarded([usage], (ty.bytes(), access.align), &types, |out, [pointer]| {
            let old_poison = out.load_poison(ty, pointer, access);
            if let (Some(poison), Some(&operand)) = (old_poison, values.last()) {
                let old = out.fetched(pointer, &[operand.value, poison]);
                let new = match operation {
                    AtomicOp::Store | AtomicOp::Exchange => operand,
                    _ => Tracked {
                        poison: out.binary(BinaryOp::Or, old.poison, operand.poison),
                        origin: out.any_origin(&[old, operand]),
                        ..operand
                    },
                };
                out.report_output(pointer, new);
                out.store_poison(pointer, new.poison, access);
            }
            std::iter::once(out.emit(op, result, &args)).chain(old_poison).take(types.len()).collect()
        });
        if operation != AtomicOp::Store {
            out.acquire(pointer, ty.bytes());
        }
        (result != Type::VOID).then(|| out.fetched(pointer, &results))
    }
}
