//! Cross-lane operations in vector code, whose lanes are exactly one sub-group's.

use super::memory::STAGING;
use super::widen::Widener;
use cranecl_ir::*;

impl Widener<'_> {
    /// Gives one value for all lanes where the shape is uniform.
    pub(super) fn cross_lane(&mut self, value: Value, operation: CrossLane) {
        let args = &self.source[value].args;
        self.values[value] = Some(match operation {
            // The lanes run in step, so each store is done before the next instruction.
            CrossLane::Barrier => return,
            CrossLane::Ballot => {
                let votes = self.active_or(args[0], 0);
                self.bits(votes)
            }
            CrossLane::Shuffle => self.shuffle(args[0], args[1]),
            CrossLane::Reduce(op) if self.shape(value).is_uniform() => self.reduce(op, args[0]),
            CrossLane::Reduce(op) => self.reduce_clusters(op, args[0], args[1]),
            CrossLane::InclusiveScan(op) => self.scan(op, args[0]),
            CrossLane::ExclusiveScan(op) => {
                let inclusive = self.scan(op, args[0]);
                self.moved_up(inclusive, 1, op)
            }
        });
    }

    /// All the lanes of a value, with these bits in the inactive ones.
    fn active_or(&mut self, value: Value, inactive: u64) -> Value {
        let vector = self.vector(value);
        let inactive = self.out.constant(self.out.type_of(vector), inactive);
        self.mask.map_or(vector, |mask| self.out.select(mask, vector, inactive))
    }

    fn operands_of(&mut self, op: BinaryOp, value: Value) -> Value {
        self.active_or(value, neutral(op, self.source[value].ty))
    }

    fn permuted(&mut self, vector: Value, sources: impl Iterator<Item = u8>) -> Value {
        let lanes: Values = sources.map(|source| self.out.extract(vector, source)).collect();
        self.out.build(&lanes)
    }

    fn moved_up(&mut self, vector: Value, distance: u8, op: BinaryOp) -> Value {
        let ty = self.out.type_of(vector).lane();
        let mut lanes = Values::from_elem(self.out.constant(ty, neutral(op, ty)), distance.into());
        lanes.extend((0..self.lanes.count - distance).map(|source| self.out.extract(vector, source)));
        self.out.build(&lanes)
    }

    fn distances(&self) -> impl DoubleEndedIterator<Item = u8> + use<> {
        (0..self.lanes.count.ilog2()).map(|step| 1 << step)
    }

    fn shuffle(&mut self, value: Value, source: Value) -> Value {
        let lane = self.source.constant(source).map(|lane| lane as u8 % self.lanes.count);
        if let Some(element) = lane.and_then(|lane| self.read_again(value, lane)) {
            return element;
        }
        let (ty, values) = (self.source[value].ty, self.active_or(value, 0));
        let sources = if self.shape(source).is_uniform() { self.base(source) } else { self.vector(source) };
        let is_known = |body: &Body| {
            body[sources].op == Op::Build && body[sources].args.iter().all(|&lane| body[lane].op.is_floating())
        };
        if !self.shape(source).is_uniform() && !is_known(&self.out.body) && self.target.has(Op::Permute, self.wide(ty))
        {
            return self.out.emit(Op::Permute, self.wide(ty), &[values, sources]);
        }
        let sources = self.out.binary_constant(BinaryOp::And, sources, u64::from(self.lanes.count) - 1);
        let mut staged = None;
        let lanes = (0..self.out.type_of(sources).lanes).map(|lane| {
            let source = self.out.extract(sources, lane);
            if let Some(known) = self.out.body.constant(source) {
                return self.out.extract(values, known as u8);
            }
            let staged = *staged.get_or_insert_with(|| {
                let scratch = self.scratch(STAGING, ty.bytes());
                self.out.store(scratch, values, Access::aligned(1));
                scratch
            });
            let index = self.out.resize(source, Scalar::I64, CastOp::ZeroExtend);
            let element = self.element(staged, index, ty.bytes());
            self.out.load(ty, element, Access::aligned(1))
        });
        let lanes: Values = lanes.collect();
        self.out.build(&lanes)
    }

    /// Only lane 0's result is worked out, so each step has half the lanes of the last.
    fn reduce(&mut self, op: BinaryOp, value: Value) -> Value {
        let operands = self.operands_of(op, value);
        self.distances().rev().fold(operands, |vector, half| {
            let [low, high] = [0, half].map(|start| self.permuted(vector, start..start + half));
            self.out.binary(op, low, high)
        })
    }

    fn reduce_clusters(&mut self, op: BinaryOp, value: Value, cluster: Value) -> Value {
        let (operands, cluster) = (self.operands_of(op, value), self.vector(cluster));
        self.distances().rev().fold(operands, |vector, distance| {
            let others = self.permuted(vector, (0..self.lanes.count).map(|lane| lane ^ distance));
            let combined = self.out.binary(op, vector, others);
            let distance = self.out.constant(self.out.type_of(cluster), distance.into());
            let is_inside = self.out.compare(Condition::ULt, distance, cluster);
            self.out.select(is_inside, combined, vector)
        })
    }

    fn scan(&mut self, op: BinaryOp, value: Value) -> Value {
        let operands = self.operands_of(op, value);
        self.distances().fold(operands, |vector, distance| {
            let below = self.moved_up(vector, distance, op);
            self.out.binary(op, vector, below)
        })
    }
}

fn neutral(op: BinaryOp, ty: Type) -> u64 {
    identity(op, ty.scalar).expect("the verifier allows only such operations")
}
