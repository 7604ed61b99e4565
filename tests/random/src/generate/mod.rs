//! The generator. Each kernel uses a random few of the types and features, so that no one of them, such as a `goto`
//! that keeps code scalar, is in nearly all.
//!
//! Kernels are free of races by construction. Inputs are only read. Each element of an output has one work-item that
//! may touch it. Memory that a group shares changes only between two barriers that belong to the changing statement,
//! so it may be read anywhere else. Barriers stand only where control is the same for the whole group. Counters get
//! one commutative atomic operation each. What a shuffle reads from an inactive lane is not used.

mod access;
mod addresses;
mod atomics;
mod built_ins;
mod control;
mod expression;
mod faults;
mod features;
mod groups;
mod images;
mod kernel;
mod place;
mod program;
mod range;
mod statement;
mod sub_groups;

use crate::tree::{Node, RandomKernel};
use crate::types::{self, Type};
use cranecl_compiler::ir::NdRange;
use fastrand::Rng;
use features::Feature;
use range::LONG_ROW;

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
    /// One that is read, with the type of its channels.
    Picture(Type, images::Form),
    /// An image in which each work-item writes one pixel.
    Canvas(Type),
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
    audience: Audience,
    /// Absent unless accesses are planted.
    habit: Option<faults::Habit>,
}

/// Which compilers a kernel must mean the same to.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Cranecl,
    /// Others may give anything for a float that is out of an integer's range.
    Any,
}

pub fn kernel(seed: u64, audience: Audience, plants: bool) -> RandomKernel {
    let mut random = Rng::with_seed(seed);
    let features = features::choose(&mut random);
    let range = range::choose(&mut random, features.contains(&Feature::NonUniformGroups));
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
        audience,
        habit: None,
    };
    generator.habit = plants.then(|| generator.choose_habit());
    generator.choose_palette();
    RandomKernel { seed, range, root: generator.program() }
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
            let scalar = match self.random.u8(..4) {
                0 => types::FLOAT,
                1 | 2 if self.has(Feature::Half) => types::HALF,
                _ => self.any_scalar(),
            };
            let lanes = if self.has(Feature::Vectors) { self.pick(&[1, 2, 2, 3, 4, 4, 8, 16]) } else { 1 };
            self.palette.push(scalar.with_lanes(lanes));
        }
    }

    fn any_scalar(&mut self) -> Type {
        let (scalar, _) = self.pick(&types::SCALARS);
        if scalar == types::HALF && !self.has(Feature::Half) { types::FLOAT } else { scalar }
    }

    /// Whether the kernel has statements that need uniform control.
    fn cooperates(&self) -> bool {
        [Feature::Barriers, Feature::Collectives, Feature::SubGroups].into_iter().any(|feature| self.has(feature))
    }

    /// Whether all of the group's work-items come here together.
    fn is_whole_group(&self) -> bool {
        self.scope.control == Spread::Uniform && !self.has(Feature::EarlyReturn)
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
