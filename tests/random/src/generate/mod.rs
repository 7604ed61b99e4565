//! The generator. Each kernel uses a random few of the types and features, so that no one of them, such as a `goto`
//! that keeps code scalar, is in nearly all.
//!
//! Kernels are free of races by construction. Inputs are only read. Each element of an output has one work-item that
//! may touch it. Memory that a group shares changes only between two barriers that belong to the changing statement,
//! so it may be read anywhere else. Barriers stand only where control is the same for the whole group. Counters get
//! one commutative atomic operation each.

mod access;
mod control;
mod expression;
mod place;
mod program;
mod statement;

use crate::tree::{Node, RandomKernel};
use crate::types::{self, Type};
use cranecl_compiler::ir::NdRange;
use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Arrays,
    Atomics,
    Barriers,
    BuiltIns,
    Calls,
    Division,
    EarlyReturn,
    Goto,
    Jumps,
    Loops,
    Maths,
    Pointers,
    Structs,
    Switch,
    Vectors,
}

/// With the percentage of kernels that have each.
const FEATURES: [(Feature, u8); 15] = [
    (Feature::Arrays, 40),
    (Feature::Atomics, 20),
    (Feature::Barriers, 45),
    (Feature::BuiltIns, 50),
    (Feature::Calls, 40),
    (Feature::Division, 50),
    (Feature::EarlyReturn, 35),
    (Feature::Goto, 25),
    (Feature::Jumps, 70),
    (Feature::Loops, 80),
    (Feature::Maths, 10),
    (Feature::Pointers, 25),
    (Feature::Structs, 30),
    (Feature::Switch, 30),
    (Feature::Vectors, 40),
];

/// Whether a value, or the flow of control, is known to be the same for a whole work-group.
#[derive(Clone, Copy, PartialEq)]
enum Spread {
    Uniform,
    Varying,
}

#[derive(Clone)]
enum Shape {
    Value(Type),
    Array(Type, usize),
    /// The kernel's one struct type.
    Struct,
    /// A buffer that is only read.
    Input(Type),
    /// A buffer, and how its elements are shared out.
    Output(Type, access::Layout),
    /// Local memory with an element for each work-item.
    Tile(Type),
}

#[derive(Clone)]
struct Variable {
    name: String,
    shape: Shape,
    spread: Spread,
    is_assignable: bool,
}

/// A way out of an enclosing statement. If that statement is uniform, only uniform control may take it.
#[derive(Clone)]
struct Exit {
    statement: String,
    spread: Spread,
}

struct Helper {
    name: String,
    result: Type,
    params: Vec<program::Param>,
    /// Uniform if it may hold barriers.
    control: Spread,
}

/// What is in force at one place in the source.
#[derive(Clone)]
struct Scope {
    variables: Vec<Variable>,
    exits: Vec<Exit>,
    control: Spread,
    /// How much deeper statements may nest.
    depth: u32,
    is_in_kernel: bool,
}

struct Generator {
    random: Rng,
    range: NdRange,
    features: Vec<Feature>,
    palette: Vec<Type>,
    fields: Vec<Variable>,
    helpers: Vec<Helper>,
    scope: Scope,
    names: u32,
    statements_left: u32,
    /// How many indices the expression being made lies in.
    open_indices: u32,
}

/// From here on, the vectoriser speculates that a clamped or divided id stays linear.
const LONG_ROW: u64 = 512;

pub fn kernel(seed: u64) -> RandomKernel {
    let mut random = Rng::with_seed(seed);
    let features =
        FEATURES.iter().filter(|(_, percent)| random.u8(..100) < *percent).map(|(feature, _)| *feature).collect();
    let range = range(&mut random);
    let scope =
        Scope { variables: Vec::new(), exits: Vec::new(), control: Spread::Uniform, depth: 0, is_in_kernel: true };
    let (palette, fields, helpers) = Default::default();
    let mut generator = Generator {
        random,
        range,
        features,
        palette,
        fields,
        helpers,
        scope,
        names: 0,
        statements_left: 0,
        open_indices: 0,
    };
    generator.choose_palette();
    RandomKernel { seed, range, root: generator.program() }
}

fn range(random: &mut Rng) -> NdRange {
    let dimensions = [1, 1, 1, 2, 2, 3][random.usize(..6)];
    let mut range = NdRange { dimensions, offset: [0; 3], global: [1; 3], local: [1; 3] };
    let has_offset = random.u8(..3) == 0;
    let has_long_rows = dimensions < 3 && random.u8(..5) == 0;
    for dimension in 0..dimensions as usize {
        let (size, groups) = match (dimension, dimensions) {
            (0, 1) => (if random.bool() { 1 << random.u8(..8) } else { random.u64(1..100) }, random.u64(1..4)),
            (0, _) => (if random.bool() { 1 << random.u8(..6) } else { random.u64(1..24) }, random.u64(1..3)),
            _ => (random.u64(1..=(6 / u64::from(dimensions))), random.u64(1..3)),
        };
        range.local[dimension] = size;
        range.global[dimension] = size * if size < 4 && dimension == 0 { random.u64(1..40) } else { groups };
        if has_long_rows {
            range.global[dimension] =
                if dimension == 0 { (LONG_ROW + random.u64(..100)).next_multiple_of(size) } else { size.min(2) };
            range.local[dimension] = size.min(range.global[dimension]);
        }
        if has_offset {
            let base = [0, 0, 0, 0, 0, (1 << 31) - 30, (1 << 32) - 30][random.usize(..7)];
            range.offset[dimension] = base + random.u64(..20);
        }
    }
    range
}

impl Generator {
    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// Runs one of the makers, by weight. One that can make nothing here gives way to another.
    fn one_of<T, Maker: Copy>(
        &mut self,
        makers: &[(u32, Maker)],
        mut run: impl FnMut(&mut Self, Maker) -> Option<T>,
    ) -> T {
        loop {
            let mut ticket = self.random.u32(..makers.iter().map(|(weight, _)| weight).sum::<u32>());
            let chosen =
                makers.iter().find(|(weight, _)| ticket.checked_sub(*weight).map(|rest| ticket = rest).is_none());
            if let Some(made) = chosen.and_then(|&(_, maker)| run(self, maker)) {
                return made;
            }
        }
    }

    fn choose_palette(&mut self) {
        self.palette = vec![self.pick(&[types::INT, types::UINT])];
        for _ in 0..self.random.u8(..4) {
            let scalar = if self.chance(25) { types::FLOAT } else { self.pick(&types::SCALARS).0 };
            let lanes = if self.has(Feature::Vectors) { self.pick(&[1, 2, 2, 3, 4, 4, 8, 16]) } else { 1 };
            self.palette.push(scalar.with_lanes(lanes));
        }
    }

    fn has_long_rows(&self) -> bool {
        self.range.global[0] >= LONG_ROW
    }

    fn any_type(&mut self) -> Type {
        self.palette[self.random.usize(..self.palette.len())]
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn declare(&mut self, name: &str, shape: Shape, spread: Spread, is_assignable: bool) {
        self.scope.variables.push(Variable { name: name.into(), shape, spread, is_assignable });
    }

    fn any_variable(&mut self, suits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let suitable = Vec::from_iter(self.scope.variables.iter().filter(|variable| suits(variable)));
        // Recent ones more often, so that results are used.
        let index = self.random.usize(..suitable.len().max(1)).max(self.random.usize(..suitable.len().max(1)));
        suitable.get(index).copied().cloned()
    }

    /// The name of a variable of whose shape `inspect` makes something, and that.
    fn any_memory<T>(&mut self, inspect: impl Fn(&Shape) -> Option<T>) -> Option<(String, T)> {
        let variable = self.any_variable(|variable| inspect(&variable.shape).is_some())?;
        Some((variable.name, inspect(&variable.shape)?))
    }

    /// Whatever `make` adds to the scope ends with it.
    fn scoped<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let made = make(self);
        self.scope = outer;
        made
    }

    fn several(&mut self, count: usize, mut make: impl FnMut(&mut Self) -> Node) -> Vec<Node> {
        (0..count).map(|_| make(self)).collect()
    }
}
