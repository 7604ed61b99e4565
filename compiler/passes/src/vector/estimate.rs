//! A quick guess at each value's shape, for the choices that are made before `divergence` can run.
//!
//! It takes one pass and may be wrong, so it only ever picks between forms of code that are both right.

use super::shape::{Lanes, Shape};
use crate::analysis::pointers::space_of;
use cranecl_ir::*;

pub type Estimates = SecondaryMap<Value, Shape>;

pub fn estimate_shapes(body: &Body, flow: &Flow, lanes: &Lanes) -> Estimates {
    let mut shapes = Estimates::with_capacity(body.values.len());
    for (index, &param) in body.params().iter().enumerate() {
        shapes[param] = if lanes.item_param == Some(index) { Shape::strided(1, 0) } else { Shape::UNIFORM };
    }
    for &block in flow.order() {
        let above = flow.dominators.parent(block).map_or(&[][..], |above| body[above].terminator.operands());
        let lanes_meet = flow.loop_headed_by(block).is_none() && above.iter().any(|&test| !shapes[test].is_uniform());
        for &param in body[block].params.iter().filter(|_| block != body.entry()) {
            // A sum starts the same in all lanes, but seldom stays so.
            if lanes_meet || body[param].ty.is_vector() || body[param].ty.scalar.is_float() {
                shapes[param] = Shape::Varying;
            }
        }
        for &value in &body[block].instructions {
            shapes[value] = match body[value].op {
                Op::SlotAddress(_) => Shape::UNIFORM,
                Op::Load(_) if space_of(body, body[value].args[0]) == AddressSpace::Private => Shape::Varying,
                _ => lanes.result(body, value, |arg| shapes[arg]),
            };
        }
        for edge in body[block].terminator.edges() {
            for (&param, &arg) in body[edge.target].params.iter().zip(&edge.args) {
                shapes[param] = shapes[param].or(shapes[arg]);
            }
        }
    }
    shapes
}
