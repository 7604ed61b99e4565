//! Arithmetic on the source's own vectors, done in the order in which they lie in memory.
//!
//! Four work-items' `float2`s are the *rows* `x0 y0 x1 y1` and `x2 y2 x3 y3`, or the *components* `x0 x1 x2 x3` and
//! `y0 y1 y2 y3`. Going from one form to the other takes shuffles, so `out[i] = a[i] + b[i]` is best left in rows.

use super::estimate::estimate_shapes;
use super::scalarise::packed;
use super::shape::Lanes;
use super::widen::Widener;
use crate::fold::lanes::is_by_lane;
use crate::scalar::variables::homes;
use cranecl_ir::*;

/// Other instructions ask for their vector operands one component at a time.
pub fn can_be_in_rows(body: &Body, value: Value) -> bool {
    let Instruction { op, ty, ref args, .. } = body[value];
    let regroups = matches!(op, Op::Cast(_)) && body[args[0]].ty.lanes != ty.lanes;
    is_by_lane(op) && !regroups && ty.is_vector() && ty.lanes.is_power_of_two()
}

/// Operations of one block that feed each other, as a forest.
#[derive(Default)]
struct Clusters(SecondaryMap<Value, Option<Value>>);

impl Clusters {
    fn root(&mut self, value: Value) -> Option<Value> {
        let mut at = self.0[value]?;
        while let Some(above) = self.0[at].filter(|&above| above != at) {
            self.0[at] = self.0[above];
            at = above;
        }
        Some(at)
    }
}

/// The operations to do in rows: each cluster of them that spares more changes of form than it causes.
pub fn choose_rows(body: &Body, lanes: &Lanes) -> SecondaryMap<Value, bool> {
    let mut chosen = SecondaryMap::new();
    if !body.instructions().any(|value| can_be_in_rows(body, value)) {
        return chosen;
    }
    let flow = Flow::new(body);
    let (shapes, homes) = (estimate_shapes(body, &flow, lanes), homes(body, &flow));
    let instructions = || flow.order().iter().flat_map(|&block| body[block].instructions.iter().copied());
    let mut clusters = Clusters::default();
    for value in instructions().filter(|&value| can_be_in_rows(body, value) && !shapes[value].is_uniform()) {
        clusters.0[value] = Some(value);
        for &arg in body[value].args.iter().filter(|&&arg| homes[arg] == homes[value]) {
            if let Some(root) = clusters.root(arg) {
                clusters.0[root] = Some(value);
            }
        }
    }

    let is_whole = |ty: Type| packed(ty).is_none();
    let stores_rows = |user: Value| {
        let Instruction { op: Op::Store(_), ref args, .. } = body[user] else { return false };
        let ty = body[args[1]].ty;
        is_whole(ty) && shapes[args[0]].linear().is_some_and(|linear| linear.stride == i64::from(ty.bytes()))
    };
    let mut wants_components: SecondaryMap<Value, bool> = SecondaryMap::new();
    let mut gains: SecondaryMap<Value, i32> = SecondaryMap::new();
    for user in instructions() {
        if stores_rows(user) {
            clusters.root(body[user].args[1]).into_iter().for_each(|root| gains[root] += 1);
        } else if clusters.0[user].is_none() {
            body[user].args.iter().for_each(|&arg| wants_components[arg] = true);
        }
    }
    body.blocks.values().flat_map(|block| block.terminator.uses()).for_each(|used| wants_components[used] = true);

    let mut is_counted: SecondaryMap<Value, bool> = SecondaryMap::new();
    for value in instructions() {
        let Some(root) = clusters.root(value) else { continue };
        gains[root] -= i32::from(wants_components[value]);
        for &arg in body[value].args.iter().filter(|&&arg| !shapes[arg].is_uniform()) {
            let is_loaded = matches!(body[arg].op, Op::Load(_)) && body[arg].ty.is_vector() && is_whole(body[arg].ty);
            if clusters.root(arg) != Some(root) && !std::mem::replace(&mut is_counted[arg], true) {
                let is_spared = homes[arg] == homes[value] && !wants_components[arg];
                gains[root] += if is_loaded { is_spared.into() } else { -1 };
            }
        }
    }
    instructions().for_each(|value| chosen[value] = clusters.root(value).is_some_and(|root| gains[root] > 0));
    chosen
}

impl Widener<'_> {
    /// Of a value with this many components. A scalar counts as each of them.
    pub(super) fn rows_of(&mut self, value: Value, count: u8) -> Values {
        if let Some(rows) = self.rows.get(&value) {
            return rows.clone();
        }
        if self.source[value].ty.is_vector() && self.shape(value).is_uniform() {
            let (whole, length) = (self.base(value), usize::from(self.lanes.count));
            let components = Values::from_iter((0..count).map(|index| self.out.extract(whole, index)));
            let all = Vec::from_iter(components.iter().copied().cycle().take(length * components.len()));
            return all.chunks(length).map(|row| self.out.build(row)).collect();
        }
        let components = Values::from_iter((0..count).map(|index| self.component(value, index)));
        if self.shape(value).is_uniform() { components } else { self.rows_from(components) }
    }

    pub(super) fn in_rows(&mut self, value: Value) {
        let Instruction { op, ty, ref args, .. } = self.source[value];
        let operands = Vec::from_iter(args.iter().map(|&arg| self.rows_of(arg, ty.lanes)));
        let row = |index| self.out.emit(op, self.wide(ty), &Values::from_iter(operands.iter().map(|all| all[index])));
        let rows = (0..usize::from(ty.lanes)).map(row).collect();
        self.define_rows(value, rows);
    }

    pub(super) fn define_rows(&mut self, value: Value, rows: Values) {
        if self.is_taken_apart[value] || rows.len() == 1 {
            let components = self.components_from(rows.clone());
            self.define(value, components);
        }
        if rows.len() > 1 {
            self.rows.insert(value, rows);
        }
    }

    pub(super) fn rows_from(&mut self, components: Values) -> Values {
        self.reweave(components, [Weave::ZipLow, Weave::ZipHigh])
    }

    pub(super) fn components_from(&mut self, rows: Values) -> Values {
        self.reweave(rows, [Weave::Evens, Weave::Odds])
    }

    /// Weaves pairs of vectors again and again.
    fn reweave(&mut self, mut vectors: Values, weaves: [Weave; 2]) -> Values {
        let (half, ty) = (vectors.len() / 2, self.out.type_of(vectors[0]));
        for _ in 0..vectors.len().ilog2() {
            let old = vectors.clone();
            for pair in 0..half {
                let (neighbours, halves) = ([2 * pair, 2 * pair + 1], [pair, pair + half]);
                let (from, to) = if weaves[0] == Weave::Evens { (neighbours, halves) } else { (halves, neighbours) };
                for (weave, to) in weaves.into_iter().zip(to) {
                    vectors[to] = self.out.emit(Op::Weave(weave), ty, &from.map(|index| old[index]));
                }
            }
        }
        vectors
    }
}
