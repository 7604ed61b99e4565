//! Blocks and simple statements.

use super::{Feature, Generator, Shape, Spread, Variable};
use crate::tree::Node;
use crate::types::{Type, UCHAR, UINT};

type Maker = fn(&mut Generator) -> Option<Node>;

const SIMPLE: [(u32, Maker); 23] = [
    (6, Generator::declaration),
    (12, Generator::assignment),
    (3, Generator::observe),
    (4, Generator::pointer),
    (1, Generator::struct_copy),
    (1, Generator::byte_store),
    (5, Generator::output_access),
    (2, Generator::guarded_read),
    (6, Generator::exchange),
    (1, Generator::barrier),
    (3, Generator::count),
    (1, Generator::sum),
    (3, Generator::atomic_on_own_element),
    (8, Generator::collective),
    (6, Generator::async_copy),
    (6, Generator::whole_sub_group_function),
    (4, Generator::shuffle),
    (2, Generator::sub_group_exchange),
    (4, Generator::pixel_write),
    (4, Generator::print),
    (4, Generator::call_statement),
    (6, Generator::jump),
    (1, Generator::early_return),
];

const COMPOUND: [(u32, Maker); 6] = [
    (8, Generator::branch),
    (7, Generator::counted_loop),
    (2, Generator::search_loop),
    (3, Generator::switch),
    (2, Generator::forward_goto),
    (2, Generator::goto_loop),
];

impl Generator {
    /// Statements whose declarations stay in scope, ending with looks at most of those.
    pub(super) fn statements(&mut self, count: usize) -> Vec<Node> {
        let outer = self.scope.variables.len();
        let mut statements = Vec::new();
        while statements.len() < count && (self.statements_left > 0 || statements.is_empty()) {
            self.statements_left = self.statements_left.saturating_sub(1);
            let makers = if self.scope.depth > 0 && self.statements_left > 0 && self.chance(40) {
                &COMPOUND[..]
            } else {
                &SIMPLE
            };
            statements.push(self.one_of(makers, |generator, make| make(generator)));
            if self.habit.is_some() && self.chance(40) {
                statements.extend(self.planted_access());
            }
        }
        for variable in self.scope.variables.clone().split_off(outer) {
            if self.chance(85) {
                statements.push(self.observation(&variable));
            }
        }
        statements
    }

    pub(super) fn block(&mut self, control: Spread) -> Node {
        self.scoped(|this| {
            this.scope.control = control;
            this.scope.depth -= 1;
            let count = this.random.usize(1..5);
            Node::block(this.statements(count))
        })
    }

    pub(super) fn any_shape(&mut self, may_be_struct: bool) -> Shape {
        if self.has(Feature::Arrays) && self.chance(30) {
            Shape::Array(self.any_type(), self.pick(&[1, 2, 3, 4, 5, 8, 19]))
        } else if may_be_struct && self.has(Feature::Structs) && self.chance(25) {
            Shape::Struct
        } else {
            Shape::Value(self.any_type())
        }
    }

    pub(super) fn declaration(&mut self) -> Option<Node> {
        let spread =
            if self.scope.control == Spread::Uniform && self.chance(30) { Spread::Uniform } else { Spread::Varying };
        let variable = Variable { name: self.fresh("v"), shape: self.any_shape(true), spread, is_assignable: true };
        // A varying variable that starts uniform must be noticed to change.
        let first_spread = if self.chance(30) { Spread::Uniform } else { spread };
        let qualifier = if matches!(variable.shape, Shape::Value(ty) if !ty.is_vector()) && self.chance(2) {
            "volatile "
        } else {
            ""
        };
        let declaration = Node::line(
            format!("{qualifier}{} = $;", variable.declarator()),
            [self.initialiser(&variable.shape, first_spread)],
        );
        self.scope.variables.push(variable);
        Some(declaration)
    }

    /// Keeps the result of a call in a new variable.
    pub(super) fn keep(&mut self, ty: Type, spread: Spread, call: Node) -> Option<Node> {
        let name = self.fresh("v");
        self.declare(&name, Shape::Value(ty), spread, true);
        Some(Node::line(format!("{ty} {name} = $;"), [call]))
    }

    fn assignment(&mut self) -> Option<Node> {
        let (place, ty, spread) = self.assignable()?;
        let all = ["=", "=", "=", "+=", "+=", "-=", "*=", "^=", "|=", ">>="];
        if !ty.is_float() && self.chance(10) {
            return Some(Node::line(self.pick(&["$++;", "--$;"]), [place]));
        }
        let operator = self.pick(if ty.is_float() { &all[..7] } else { &all });
        let spread = if self.chance(20) { Spread::Uniform } else { spread };
        Some(Node::line(format!("$ {operator} $;"), [place, self.value(ty, spread)]))
    }

    fn observe(&mut self) -> Option<Node> {
        let ty = self.any_type();
        Some(Node::line(format!("h = h * 31 + fold_{ty}($);"), [self.value(ty, Spread::Varying)]))
    }

    pub(super) fn any_varying(&mut self, suits: impl Fn(&Shape) -> bool) -> Option<Variable> {
        self.any_variable(|variable| {
            variable.is_assignable && variable.spread == Spread::Varying && suits(&variable.shape)
        })
    }

    fn struct_copy(&mut self) -> Option<Node> {
        let to = self.any_varying(|shape| matches!(shape, Shape::Struct))?;
        let from = self.any_variable(|variable| matches!(variable.shape, Shape::Struct))?;
        Some(Node::line(format!("{} = {};", to.name, from.name), []))
    }

    /// Not into floats, where a changed exponent would show a NaN's other bits.
    fn byte_store(&mut self) -> Option<Node> {
        self.has(Feature::Pointers).then_some(())?;
        let name =
            self.any_varying(|shape| matches!(shape, Shape::Value(ty) | Shape::Array(ty, _) if !ty.is_float()))?.name;
        let index = self.index(format!("sizeof({name})"), Spread::Varying);
        Some(Node::line(
            format!("(({})&{name})[$] = $;", self.pointer_to(UCHAR)),
            [index, self.value(UINT, Spread::Varying)],
        ))
    }

    fn barrier(&mut self) -> Option<Node> {
        (self.has(Feature::Barriers) && self.scope.control == Spread::Uniform)
            .then(|| Node::line("barrier(CLK_GLOBAL_MEM_FENCE);", []))
    }
}
