//! What the lanes of a sub-group do together: who must be there, and how poison crosses between them.

use super::function::Copier;
use super::tracked::Tracked;
use super::writer::Writer;
use crate::Kind;
use crate::protocol::{Hook, ObjectId};
use BinaryOp::*;
use cranecl_ir::*;

impl Writer {
    fn across(&mut self, operation: CrossLane, args: &[Value]) -> Value {
        let ty = if operation == CrossLane::Ballot { Type::I64 } else { self.type_of(args[0]) };
        self.emit(Op::CrossLane(operation, Attendance::Any), ty, args)
    }

    fn active_lanes(&mut self) -> Value {
        let all = self.constant(Type::BOOL, 1);
        self.across(CrossLane::Ballot, &[all])
    }

    fn sub_group_size(&mut self) -> Value {
        self.query(Query::SubGroupSize, 0)
    }

    fn modulo_size(&mut self, lane: Value) -> Value {
        let size = self.sub_group_size();
        let last = self.binary_constant(Sub, size, 1);
        self.binary(And, lane, last)
    }

    fn own_lane(&mut self) -> Value {
        let item = self.local_item();
        self.modulo_size(item)
    }

    fn is_first_of(&mut self, lanes: Value) -> Value {
        let (first, own) = (self.unary(UnaryOp::Ctz, lanes), self.own_lane());
        self.compare(Condition::Eq, first, own)
    }

    pub fn expect_whole_sub_group(&mut self) {
        if self.kinds.contains(Kind::Barriers) {
            let active = self.active_lanes();
            let (count, size) = (self.unary(UnaryOp::Popcount, active), self.sub_group_size());
            let tests = [self.compare(Condition::Ne, count, size), self.is_first_of(active)];
            let speaks = self.binary(And, tests[0], tests[1]);
            self.when(speaks, true, |out| out.journal(Hook::PartOfSubGroup, &[active]));
        }
    }

    fn reads_inactive_lane(&mut self, source: SourceLane, operands: &[Tracked]) -> Value {
        let (operand, own) = (self.widened(operands[operands.len() - 1].value), self.own_lane());
        let mut lane = match source {
            SourceLane::Given => operand,
            SourceLane::Xor => self.binary(Xor, own, operand),
            SourceLane::Below | SourceLane::CyclicBelow => self.binary(Sub, own, operand),
            SourceLane::Above | SourceLane::CyclicAbove => self.binary(Add, own, operand),
            SourceLane::AboveInCluster => {
                let (distance, last) = (self.widened(operands[1].value), self.binary_constant(Sub, operand, 1));
                let above = self.binary(Add, own, distance);
                let changed = self.binary(Xor, above, own);
                let within = self.binary(And, changed, last);
                self.binary(Xor, own, within)
            }
        };
        if matches!(source, SourceLane::CyclicBelow | SourceLane::CyclicAbove) {
            lane = self.modulo_size(lane);
        }
        let (active, size) = (self.active_lanes(), self.sub_group_size());
        let from_there = self.binary(LShr, active, lane);
        let bit = self.binary_constant(And, from_there, 1);
        let tests = [self.compare_constant(Condition::Eq, bit, 0), self.compare(Condition::ULe, size, lane)];
        self.binary(Or, tests[0], tests[1])
    }

    fn poison_across(&mut self, operation: CrossLane, result: Tracked, operands: &[Tracked]) -> Tracked {
        let (first, others) = operands.split_first().expect("each takes an operand");
        let with = |op| match operation {
            CrossLane::Reduce(_) => CrossLane::Reduce(op),
            CrossLane::InclusiveScan(_) => CrossLane::InclusiveScan(op),
            CrossLane::ExclusiveScan(_) => CrossLane::ExclusiveScan(op),
            _ => operation,
        };
        let args = |first| Values::from_iter([first].into_iter().chain(others.iter().map(|other| other.value)));
        let mut poison = self.across(with(Or), &args(first.poison));
        let mut origin = if operation == CrossLane::Ballot {
            let all = self.constant(Type::I32, u64::BITS.into());
            self.across(CrossLane::Reduce(UMax), &[first.origin, all])
        } else {
            self.across(with(UMax), &args(first.origin))
        };
        for other in others {
            let is_wild = self.any(other.poison);
            (poison, origin) = (self.smother(poison, is_wild), self.binary(UMax, origin, other.origin));
        }
        Tracked { poison, origin, ..result }
    }
}

impl Copier<'_> {
    /// Poisons a shuffle's result if there was no active lane to read it from. Only using it is a fault.
    pub fn shuffled(&mut self, result: Tracked, source: SourceLane, operands: &[Tracked]) -> Tracked {
        if !self.checks(Kind::Uninit) {
            return result;
        }
        let (ObjectId(shuffle), out) = (self.program.catalogue.add_shuffle(self.place), &mut self.out);
        let (is_inactive, shuffle) =
            (out.reads_inactive_lane(source, operands), out.constant(Type::I32, shuffle.into()));
        Tracked {
            poison: out.smother(result.poison, is_inactive),
            origin: out.select(is_inactive, shuffle, result.origin),
            ..result
        }
    }

    pub fn cross_lane(
        &mut self,
        operation: CrossLane,
        attendance: Attendance,
        ty: Type,
        operands: &[Tracked],
    ) -> Option<Tracked> {
        let op = Op::CrossLane(operation, attendance);
        if attendance == Attendance::Whole {
            self.out.expect_whole_sub_group();
        }
        if operation == CrossLane::Barrier {
            let active = self.out.kinds.follow_races().then(|| self.out.active_lanes());
            self.out.as_it_is(op, ty, operands);
            // The first lane goes on before the others, or with them, in every back end.
            let is_first = self.out.is_first_of(active?);
            let entry = [self.out.word(0), operands[0].value];
            self.out.when(is_first, false, |out| out.journal(Hook::PassSubGroupBarrier, &entry));
            return None;
        }
        let follows_pointer = ty.scalar.is_pointer() && self.out.kinds.follow_pointers();
        if follows_pointer {
            self.remember(operands[0]);
        }
        let mut result = self.out.as_it_is(op, ty, operands)?;
        if self.checks(Kind::Uninit) {
            result = self.out.poison_across(operation, result, operands);
        }
        // The library's own shuffles may count on zeros from inactive lanes.
        if operation == CrossLane::Shuffle && self.is_users() {
            result = self.shuffled(result, SourceLane::Given, operands);
        }
        Some(if follows_pointer { self.out.recall(result, false) } else { result })
    }
}
