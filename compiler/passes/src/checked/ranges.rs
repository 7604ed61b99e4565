//! The least and the greatest that each integer can be, from the local size, loops' counters and branches.

use cranecl_ir::*;
use rustc_hash::FxHashMap;

/// How many of the branches on one value are heeded: the last.
const MAX_FACTS: usize = 4;

/// Of signed numbers, with both ends.
#[derive(Clone, Copy)]
pub struct Interval(pub i128, pub i128);

impl Interval {
    fn of_type(ty: Type) -> Self {
        let half = 1 << (ty.scalar.bits().max(1) - 1);
        Self(-half, half - 1)
    }

    fn is_in(self, other: Self) -> bool {
        other.0 <= self.0 && self.1 <= other.1
    }

    fn or(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }
}

#[derive(Default)]
pub struct Ranges {
    /// Absent where a value may be anything. An operation that has one never wraps.
    own: SecondaryMap<Value, Option<Interval>>,
    /// What holds in the blocks that these dominate.
    facts: FxHashMap<Value, Vec<(Block, Interval)>>,
    /// The tests of bounds that always pass, alignment aside.
    pub passed: Vec<Value>,
}

impl Ranges {
    pub fn new(body: &Body, local_size: Option<[u64; 3]>) -> Self {
        let (flow, mut ranges) = (Flow::new(body), Self::default());
        for &block in flow.order().iter().filter(|_| flow.reducible) {
            ranges.enter(body, &flow, block);
            for &value in &body[block].instructions {
                let operand = |index: usize| ranges.at(body, &flow, block, body[value].args[index]);
                if matches!(body[value].op, Op::Within(_)) && operand(0).is_in(Interval(0, operand(1).0 - 1)) {
                    ranges.passed.push(value);
                } else if body[value].ty.scalar.is_integer() && !body[value].ty.is_vector() {
                    let found = of_result(body, value, local_size, operand);
                    ranges.own[value] = found.filter(|found| found.is_in(Interval::of_type(body[value].ty)));
                }
            }
        }
        ranges
    }

    pub fn of(&self, value: Value) -> Option<Interval> {
        self.own[value]
    }

    fn at(&self, body: &Body, flow: &Flow, block: Block, value: Value) -> Interval {
        let ty = body[value].ty;
        if let Some(bits) = body.constant(value).filter(|_| ty.scalar.is_integer()) {
            let number = eval::signed(ty.scalar, bits).into();
            return Interval(number, number);
        }
        let facts = self.facts.get(&value).into_iter().flat_map(|facts| facts.iter().rev().take(MAX_FACTS));
        let own = self.own[value].unwrap_or(Interval::of_type(ty));
        let narrowed = facts.filter(|&&(from, _)| flow.dominators.dominates(from, block));
        narrowed.fold(own, |own, &(_, fact)| Interval(own.0.max(fact.0), own.1.min(fact.1)))
    }

    fn enter(&mut self, body: &Body, flow: &Flow, block: Block) {
        let arrivals = || {
            let edges = |&from: &Block| body[from].terminator.edges().iter().map(move |edge| (from, edge));
            flow.predecessors(block).iter().flat_map(edges).filter(|(_, edge)| edge.target == block)
        };
        for (index, &param) in
            body[block].params.iter().enumerate().filter(|&(_, &param)| body[param].ty.scalar.is_integer())
        {
            let is_early = |&(from, _): &(Block, &Edge)| flow.position(from) < flow.position(block);
            let given = arrivals().filter(is_early).map(|(from, edge)| self.at(body, flow, from, edge.args[index]));
            let mut steps = arrivals().filter(|arrival| !is_early(arrival)).map(|(_, edge)| edge.args[index]);
            let start = given.reduce(Interval::or);
            self.own[param] = start.and_then(|start| {
                steps.try_fold(start, |all, next| {
                    Some(all.or(self.of_counter(body, flow, block, [param, next], start)?))
                })
            });
        }
        if let &[from] = flow.predecessors(block)
            && let Terminator::Branch(test, edges) = &body[from].terminator
            && let Op::Compare(condition @ (Condition::SLt | Condition::SLe | Condition::ULt | Condition::ULe)) =
                body[*test].op
            && body[body[*test].args[0]].ty.scalar.is_integer()
        {
            let (holds, [a, b]) = (edges[0].target == block, [0, 1].map(|index| body[*test].args[index]));
            let gap = i128::from(matches!(condition, Condition::SLt | Condition::ULt) == holds);
            let [lesser, greater] = if holds { [a, b] } else { [b, a] };
            let [low, high] = [lesser, greater].map(|value| self.at(body, flow, from, value));
            let is_signed = matches!(condition, Condition::SLt | Condition::SLe);
            if is_signed || high.0 >= 0 {
                let least = if is_signed { low.0 } else { low.0.max(0) };
                self.facts.entry(lesser).or_default().push((block, Interval(least, high.1 - gap)));
                self.facts.entry(greater).or_default().push((block, Interval(least + gap, high.1)));
            }
        }
    }

    /// Of a header's parameter that starts in `start`, and becomes `next`.
    fn of_counter(
        &self,
        body: &Body,
        flow: &Flow,
        header: Block,
        [param, next]: [Value; 2],
        start: Interval,
    ) -> Option<Interval> {
        let Instruction { op: Op::Binary(op), ty, ref args, .. } = body[next] else { return None };
        let (step, all) = (i128::from(eval::signed(ty.scalar, body.constant(args[1])?)), Interval::of_type(ty));
        (args[0] == param && step > 0 && start.0 >= 0).then_some(())?;
        if matches!(op, BinaryOp::LShr | BinaryOp::AShr | BinaryOp::SDiv | BinaryOp::UDiv) {
            return Some(Interval(0, start.1));
        }
        // It rises, and does not wrap if the header lets only small values on.
        let Terminator::Branch(test, edges) = &body[header].terminator else { return None };
        let Instruction { op: Op::Compare(condition), ref args, .. } = body[*test] else { return None };
        (args[0] == param && !flow.contains(flow.loop_headed_by(header)?, edges[1].target)).then_some(())?;
        let limit = self.at(body, flow, header, args[1]);
        let last = match condition {
            Condition::SLt => limit.1 - 1,
            Condition::SLe => limit.1,
            Condition::ULt | Condition::ULe if limit.0 >= 0 => limit.1,
            _ => return None,
        };
        let end = match op {
            BinaryOp::Add => last + step,
            BinaryOp::Shl if step < 32 => last << step,
            _ => return None,
        };
        (end <= all.1).then_some(Interval(start.0, end.max(start.1)))
    }
}

fn of_result(
    body: &Body,
    value: Value,
    local_size: Option<[u64; 3]>,
    operand: impl Fn(usize) -> Interval,
) -> Option<Interval> {
    use BinaryOp::*;
    let Instruction { op, ty, ref args, .. } = body[value];
    let from = args.first().map(|&first| body[first].ty);
    let op = match op {
        Op::Query(Query::LocalId, dimension) => {
            return Some(Interval(0, i128::from(local_size?[usize::from(dimension)]) - 1));
        }
        Op::Query(..) if ty == Type::I32 => return Some(Interval(0, i32::MAX.into())),
        Op::Cast(CastOp::ZeroExtend) if from? == Type::BOOL || operand(0).0 < 0 => {
            return Some(Interval(0, from?.scalar.ones().into()));
        }
        Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend | CastOp::Truncate) if from? != Type::BOOL => {
            return Some(operand(0));
        }
        Op::Select => return Some(operand(1).or(operand(2))),
        Op::Binary(op) => op,
        _ => return None,
    };
    let (a, b) = (operand(0), operand(1));
    let count = Some(b.0).filter(|&count| count == b.1 && (0..ty.scalar.bits().into()).contains(&count));
    Some(match op {
        Add => Interval(a.0 + b.0, a.1 + b.1),
        Sub => Interval(a.0 - b.1, a.1 - b.0),
        Mul => [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1]
            .into_iter()
            .map(|end| Interval(end, end))
            .reduce(Interval::or)?,
        Shl => Interval(a.0 << count?, a.1 << count?),
        LShr if a.0 < 0 => Interval(0, i128::from(ty.scalar.ones()) >> count?),
        LShr | AShr => Interval(a.0 >> count?, a.1 >> count?),
        SMin => Interval(a.0.min(b.0), a.1.min(b.1)),
        SMax => Interval(a.0.max(b.0), a.1.max(b.1)),
        And | UMin => Interval(0, [a, b].into_iter().filter(|each| each.0 >= 0).map(|each| each.1).min()?),
        Or | Xor if a.0 >= 0 && b.0 >= 0 => {
            Interval(0, (a.1.max(b.1).max(0) as u128 + 1).next_power_of_two() as i128 - 1)
        }
        SDiv | UDiv if a.0 >= 0 && b.0 > 0 => Interval(0, a.1 / b.0),
        URem | SRem if b.0 > 0 && (a.0 >= 0 || op == URem) => Interval(0, b.1 - 1),
        _ => return None,
    })
}
