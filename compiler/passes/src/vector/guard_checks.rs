//! The code that checks what `guards` takes for granted, mostly in scalar code on the first and last lanes.

use super::widen::Widener;
use cranecl_ir::*;

impl Widener<'_> {
    /// Hands the work-items to the scalar code.
    pub(super) fn refuse(&mut self) {
        let (block, is_done) = (self.out.block(), self.out.constant(Type::BOOL, 0));
        self.out.body[block].cold = true;
        self.out.terminate(Terminator::Return(Values::from_slice(&[is_done])));
    }

    /// Lane 0 of a value that is taken to be linear. If it is not, the work-items are refused.
    pub(super) fn speculated(&mut self, value: Value) -> Value {
        let (base, holds) = self.base_and_proof(value);
        let (before, proven, refuted) = (self.out.block(), self.out.body.add_block(), self.out.body.add_block());
        self.out.branch(holds, proven, refuted);
        self.out.start(refuted, before, &[before]);
        self.refuse();
        self.out.start(proven, before, &[before]);
        base
    }

    fn base_and_proof(&mut self, value: Value) -> (Value, Value) {
        use BinaryOp::*;
        let Instruction { op, ty, ref args, .. } = self.source[value];
        let Op::Binary(op) = op else {
            let sure = self.all_or_none(args[0]);
            let fits = [1, 2].map(|arm| !self.shape(args[arm]).is_uniform());
            let arms = [args[1], args[2]].map(|arm| self.base(arm));
            return match fits {
                [true, true] => (self.out.select(sure[0], arms[0], arms[1]), self.out.binary(Or, sure[0], sure[1])),
                [true, false] => (arms[0], sure[0]),
                [false, _] => (arms[1], sure[1]),
            };
        };
        let side = usize::from(self.shape(args[0]).is_uniform());
        let (rising, other) = (args[side], args[1 - side]);
        let first = self.base(rising);
        let at_most = if matches!(op, SMin | SMax | SDiv | SRem | AShr) { Condition::SLe } else { Condition::ULe };
        if matches!(op, SMin | SMax | UMin | UMax) {
            let ordered = if matches!(op, SMin | UMin) { [rising, other] } else { [other, rising] };
            return (first, self.compare_ends(at_most, &ordered).expect("one operand rises")[0]);
        }
        // These never fall but where they wrap, so the ends tell of all the lanes between.
        let [span, result_span] = [rising, value].map(|each| self.span(each));
        let (other, out) = (self.base(other), &mut self.out);
        let last = out.binary_constant(Add, first, span);
        let ends = [first, last].map(|end| out.binary(op, end, other));
        let difference = out.binary(Sub, ends[1], ends[0]);
        let mut proofs =
            vec![out.compare(at_most, first, last), out.compare_constant(Condition::Eq, difference, result_span)];
        if op == And {
            let above = out.binary_constant(Add, other, 1);
            let (shared, zero) = (out.binary(And, above, other), out.constant(ty, 0));
            proofs.push(out.compare(Condition::Eq, shared, zero));
        }
        (ends[0], proofs.into_iter().reduce(|a, b| out.binary(And, a, b)).expect("there are some"))
    }

    /// A linear value's last lane less its first.
    fn span(&self, value: Value) -> u64 {
        self.shape(value).linear().map_or(0, |linear| linear.stride as u64 * u64::from(self.lanes.count - 1))
    }

    /// Two scalar conditions: that a guard's surely holds in all lanes, and that it surely holds in none.
    pub(super) fn all_or_none(&mut self, condition: Value) -> [Value; 2] {
        let Instruction { op, ref args, .. } = self.source[condition];
        match op {
            _ if self.shape(condition).is_uniform() => {
                let all = self.base(condition);
                return [all, self.out.not(all)];
            }
            Op::Binary(BinaryOp::Xor) if self.source.constant(args[1]).is_some() => {
                let [all, none] = self.all_or_none(args[0]);
                return [none, all];
            }
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)) => {
                let (a, b) = (self.all_or_none(args[0]), self.all_or_none(args[1]));
                let dual = if op == BinaryOp::And { BinaryOp::Or } else { BinaryOp::And };
                return [self.out.binary(op, a[0], b[0]), self.out.binary(dual, a[1], b[1])];
            }
            Op::Compare(test) => {
                if let Some(both) = self.compare_ends(test, args) {
                    return both;
                }
            }
            _ => {}
        }
        let mask = self.vector(condition);
        let bits = self.bits(mask);
        [self.all_bits(), 0].map(|wanted| self.out.compare_constant(Condition::Eq, bits, wanted))
    }

    /// Compares a rising value with a uniform one by looking at its first and last lanes alone.
    fn compare_ends(&mut self, test: Condition, args: &[Value]) -> Option<[Value; 2]> {
        use Condition::*;
        let side = args.iter().position(|&arg| !self.shape(arg).is_uniform())?;
        let (rising, limit) = (args[side], args[1 - side]);
        let linear = self.shape(rising).rising(self.source[rising].ty).filter(|_| self.shape(limit).is_uniform())?;
        let span = self.span(rising);
        let (first, limit) = (self.base(rising), self.base(limit));
        let out = &mut self.out;
        if matches!(test, Eq | Ne) {
            let (distance, span) = (out.binary(BinaryOp::Sub, limit, first), out.constant(out.type_of(first), span));
            let (missed, unknown) = (out.compare(ULt, span, distance), out.constant(Type::BOOL, 0));
            return Some(if test == Eq { [unknown, missed] } else { [missed, unknown] });
        }
        let last = out.binary_constant(BinaryOp::Add, first, span);
        let (opposite, ordered) = match test {
            SLt => (SLe, SLt),
            SLe => (SLt, SLt),
            ULt => (ULe, ULt),
            _ => (ULt, ULt),
        };
        let both = if side == 0 {
            [out.compare(test, last, limit), out.compare(opposite, limit, first)]
        } else {
            [out.compare(test, limit, first), out.compare(opposite, last, limit)]
        };
        if self.lanes.never_wraps(self.source, rising, linear) {
            return Some(both);
        }
        let rises = out.compare(ordered, first, last);
        Some(both.map(|sure| out.binary(BinaryOp::And, sure, rises)))
    }
}
