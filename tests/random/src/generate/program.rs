//! What is at program scope: types, variables, helper functions and calls of them.

use super::access::LAYOUTS;
use super::expression::Want;
use super::{Exit, Feature, Generator, Helper, Scope, Shape, Spread, Variable};
use crate::tree::{Node, Role};
use crate::types::{INT, Type, UINT};

pub(super) enum Param {
    Value(Type),
    Pointer(Type),
    /// One of the kernel's buffers, under the same name.
    Memory(String),
}

impl Generator {
    /// A type without padding, for memory that is compared.
    pub(super) fn element_type(&mut self) -> Type {
        let ty = self.any_type();
        if ty.lanes == 3 { ty.lane() } else { ty }
    }

    pub(super) fn program(&mut self) -> Node {
        let mut definitions = Vec::from_iter(self.habit.map(|_| self.program_traps()));
        if self.has(Feature::Structs) {
            for _ in 0..self.random.u8(1..5) {
                let field = Variable {
                    name: self.fresh("m"),
                    shape: self.any_shape(false),
                    spread: Spread::Varying,
                    is_assignable: true,
                };
                self.fields.push(field);
            }
            let fields: String = self.fields.iter().map(|field| field.declarator() + "; ").collect();
            definitions.push(Node::line(format!("typedef struct {{ {fields}}} Record;"), []));
        }
        if self.has(Feature::Arrays) {
            let (ty, length) = (self.any_type().lane(), self.random.usize(1..9));
            let values = self.several(length, |this| Node::fixed(this.random.i32(0..100).to_string(), []));
            definitions.push(Node::line(format!("constant {ty} table[] = {{$}};"), [Node::joined(", ", values)]));
            self.declare("table", Shape::Array(ty, length), Spread::Uniform, false);
        }
        if self.has(Feature::ProgramScope) {
            definitions.extend(self.program_scope_variables());
        }
        if self.has(Feature::Images) {
            definitions.extend(self.declare_images());
        }
        let copied = self.element_type();
        for name in ["in1", "in2"] {
            let shape = Shape::Input(if name == "in1" { copied } else { self.element_type() });
            self.declare(name, shape, Spread::Uniform, false);
        }
        for name in &["out1", "out2"][..self.random.usize(1..=2)] {
            let shape = Shape::Output(self.element_type(), self.pick(&LAYOUTS));
            self.declare(name, shape, Spread::Varying, false);
        }
        if self.has(Feature::Barriers) {
            for name in &["tile1", "tile2"][..self.random.usize(1..=2)] {
                let shape = Shape::Tile(if self.has(Feature::AsyncCopies) { copied } else { self.element_type() });
                self.declare(name, shape, Spread::Varying, false);
            }
        }
        if self.has(Feature::Calls) {
            let count = self.random.usize(1..4);
            definitions.extend(self.several(count, |this| this.scoped(Self::helper)));
        }
        definitions.push(self.kernel_function(copied));
        Node::joined("", definitions)
    }

    /// One that is only read, and an array with an element for each work-item, which a third may point to.
    fn program_scope_variables(&mut self) -> Vec<Node> {
        let (ty, count) = (self.element_type(), self.range.global.iter().product::<u64>());
        let [value, first] = [(); 2].map(|()| format!("({ty})({})", self.random.u8(..100)));
        let array = self.pick(&["store", "store", "alias"]);
        self.declare("setting", Shape::Value(ty), Spread::Uniform, false);
        self.declare(&format!("{array}[gi]"), Shape::Value(ty), Spread::Varying, true);
        let lines = [
            format!("global {ty} setting = {value};"),
            format!("global {ty} store[{count}] = {{{first}}};"),
            format!("global {ty} *global alias = store;"),
        ];
        lines.map(|line| Node::line(line, [])).into()
    }

    /// Declares the ids and sizes that [`super::access`] relies on.
    pub(super) fn ids(&mut self) -> Vec<Node> {
        let (dimensions, has_offset) = (self.range.dimensions, self.range.offset != [0; 3]);
        let linear = |id: &dyn Fn(u32) -> String, size: &str| {
            (0..dimensions - 1).rfold(id(dimensions - 1), |outer, dimension| {
                format!("({outer}) * {size}({dimension}) + {}", id(dimension))
            })
        };
        let product =
            |size: &str| Vec::from_iter((0..dimensions).map(|dimension| format!("{size}({dimension})"))).join(" * ");
        let global_id = |dimension| match has_offset {
            true => format!("get_global_id({dimension}) - get_global_offset({dimension})"),
            false => format!("get_global_id({dimension})"),
        };
        let global = linear(&global_id, "get_global_size");
        let lines = [
            format!("size_t gs = {global};"),
            format!("int gi = {};", if self.chance(50) { "gs".into() } else { global.replace("get_", "(int)get_") }),
            "uint gu = gs;".into(),
            format!("int count = {};", product("get_global_size")),
            format!("uint lid = {};", linear(&|dimension| format!("get_local_id({dimension})"), "get_local_size")),
            format!("uint size = {};", product("get_local_size")),
            "uint h = 1;".into(),
        ];
        self.declare("count", Shape::Value(INT), Spread::Uniform, false);
        for (name, ty) in [("h", UINT), ("lid", UINT), ("gi", INT)] {
            self.declare(name, Shape::Value(ty), Spread::Varying, false);
        }
        lines.map(|line| Node::line(line, [])).into()
    }

    fn helper(&mut self) -> Node {
        let control = if self.cooperates() && self.chance(50) { Spread::Uniform } else { Spread::Varying };
        let (name, result) = (self.fresh("f"), self.any_type());
        let mut variables = std::mem::take(&mut self.scope.variables);
        variables.retain(|variable| variable.is_private() || self.chance(50));
        let memories = variables.iter().filter(|variable| !variable.is_private());
        let (mut params, mut declarators): (Vec<_>, Vec<_>) =
            memories.map(|memory| (Param::Memory(memory.name.clone()), memory.declarator())).unzip();
        let exit = Exit { statement: format!("return ({result})(({})h);", result.lane()), spread: control };
        self.scope = Scope { variables, exits: vec![exit], control, depth: 2, is_in_kernel: false };
        let mut body = self.ids();
        for _ in 0..self.random.u8(1..4) {
            let (name, ty, is_pointer) = (self.fresh("a"), self.any_type(), self.chance(25));
            params.push(if is_pointer { Param::Pointer(ty) } else { Param::Value(ty) });
            declarators.push(if is_pointer { self.pointer_to(ty) + &name } else { format!("{ty} {name}") });
            let name = if is_pointer { format!("(*{name})") } else { name };
            self.declare(&name, Shape::Value(ty), Spread::Varying, true);
        }
        self.statements_left = self.random.u32(1..8);
        body.extend(self.statements(4));
        body.push(Node::fixed(format!("return $ + ({})h;\n", result.lane()), [self.value(result, Spread::Varying)]));
        let attribute = if self.chance(50) { "__attribute__((noinline)) " } else { "" };
        let function = Node::line(
            format!("${result} {name}({}) $", declarators.join(", ")),
            [Node::new(Role::Optional, attribute, []), Node::block(body)],
        );
        self.helpers.push(Helper { name, result, params, control });
        function
    }

    /// A call of some helper that passes `suits`, and its type.
    fn call(&mut self, suits: impl Fn(&Helper) -> bool) -> Option<(Node, Type)> {
        let index = self.random.choice(0..self.helpers.len()).filter(|&index| suits(&self.helpers[index]))?;
        let mut arguments = Vec::new();
        for position in 0..self.helpers[index].params.len() {
            arguments.push(match self.helpers[index].params[position] {
                Param::Value(ty) => {
                    let spread = self.pick(&[Spread::Uniform, Spread::Varying, Spread::Varying]);
                    self.expression(Want { ty, spread, depth: 0 })
                }
                Param::Pointer(ty) => {
                    let target = self.any_variable(|variable| {
                        let holds_type =
                            matches!(variable.shape, Shape::Value(other) | Shape::Array(other, _) if other == ty);
                        holds_type && variable.is_assignable && variable.spread == Spread::Varying
                    })?;
                    Node::fixed("&$", [self.part_of(&target, Spread::Varying).0])
                }
                Param::Memory(ref name) => {
                    Node::fixed(&self.scope.variables.iter().find(|variable| variable.name == *name)?.name, [])
                }
            });
        }
        let Helper { name, result, .. } = &self.helpers[index];
        Some((Node::expression(*result, format!("{name}($)"), [Node::joined(", ", arguments)]), *result))
    }

    pub(super) fn call_in_expression(&mut self, want: Want) -> Option<Node> {
        (want.spread == Spread::Varying && self.chance(40)).then_some(())?;
        let (call, ty) = self.call(|helper| helper.control == Spread::Varying)?;
        Some(self.convert(call, ty, want.ty))
    }

    pub(super) fn call_statement(&mut self) -> Option<Node> {
        let control = self.scope.control;
        let (call, ty) = self.call(|helper| control == Spread::Uniform || helper.control == Spread::Varying)?;
        Some(Node::line(format!("h = h * 31 + fold_{ty}($);"), [call]))
    }
}
