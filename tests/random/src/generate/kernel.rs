//! The kernel function.

use super::{Feature, Generator, Shape, Spread};
use crate::memory::SUMS;
use crate::oracle::BUFFER;
use crate::tree::{Node, Role};
use crate::types::{FLOAT, INT, Type};
use cranecl_compiler::ir::SUB_GROUP_SIZES;

impl Generator {
    /// `copied` is the type that asynchronous copies move.
    pub(super) fn kernel_function(&mut self, copied: Type) -> Node {
        let for_features = [
            (Feature::Atomics, "global uint *counters".into()),
            (Feature::Atomics, format!("global float *{SUMS}")),
            (Feature::AsyncCopies, format!("global {copied} *copies")),
            (Feature::SubGroups, "global const uint *blocks".into()),
            (Feature::Images, "sampler_t given_sampler".into()),
        ];
        let mut params =
            Vec::from_iter(for_features.into_iter().filter_map(|(feature, param)| self.has(feature).then_some(param)));
        let mut body = self.ids();
        if self.habit.is_some() {
            params.push(format!("global uint4 *{BUFFER}"));
            body.push(self.kernel_traps());
        }
        self.declare_memory(&mut params, &mut body);
        for (name, ty) in [("argument1", INT), ("argument2", self.any_type()), ("argument3", FLOAT)] {
            params.push(format!("{ty} {name}"));
            self.declare(name, Shape::Value(ty), Spread::Uniform, true);
        }
        self.scope.depth = self.random.u32(1..5);
        self.statements_left = self.random.u32(if self.has_long_rows() { 1..10 } else { 3..40 });
        body.extend((0..self.random.u8(1..4)).flat_map(|_| self.declaration()));
        let mut first_variables = self.scope.variables.clone();
        first_variables.retain(|variable| variable.is_assignable);
        body.extend(self.statements(10));
        body.extend(first_variables.iter().map(|variable| self.observation(variable)));
        body.push(Node::line("results[gi] = h;", []));

        let mut attribute = String::new();
        if self.has(Feature::SubGroups) && self.chance(85) {
            attribute = format!("__attribute__((intel_reqd_sub_group_size({})))\n", self.pick(&SUB_GROUP_SIZES));
        }
        let params = params.iter().map(|param| Node::new(Role::Optional, format!(", {param}"), [])).collect();
        let parts = [Node::new(Role::Optional, attribute, []), Node::joined("", params), Node::block(body)];
        Node::fixed("$kernel void k(global uint *results$) $\n", parts)
    }

    /// Each array is declared and filled in one statement, so that shrinking can't leave it unwritten.
    fn declare_memory(&mut self, params: &mut Vec<String>, body: &mut Vec<Node>) {
        let items = self.range.local.iter().product::<u64>();
        for variable in self.scope.variables.clone().iter().filter(|variable| !variable.is_private()) {
            let (name, Shape::Tile(ty)) = (&variable.name, &variable.shape) else {
                params.push(variable.declarator());
                continue;
            };
            let declaration = if self.chance(60) {
                format!("local {ty} {name}[{items}];")
            } else {
                params.push(format!("{}_memory", variable.declarator()));
                format!("{} = {name}_memory;", variable.declarator())
            };
            let fill = format!("{name}[lid] = ({})(gi * 3); barrier(CLK_LOCAL_MEM_FENCE);", ty.lane());
            body.push(Node::line(format!("{declaration} {fill}"), []));
        }
        if self.has(Feature::SubGroups) {
            body.push(Node::line(format!("local uint mail[{items}];"), []));
        }
        // Variables in other spaces, for generic pointers to lead to.
        if self.has(Feature::Generic) {
            let [near, far] = [(); 2].map(|()| self.element_type());
            body.push(Node::line(format!("local {near} cells[{items}]; cells[lid] = ({})gi;", near.lane()), []));
            params.push(format!("global {far} *slots"));
            self.declare("cells[lid]", Shape::Value(near), Spread::Varying, true);
            self.declare("slots[gi]", Shape::Value(far), Spread::Varying, true);
        }
    }
}
