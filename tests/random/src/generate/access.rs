//! Global and local memory. `gi`, `gu` and `gs` are the work-item's linear id as `int`, `uint` and `size_t`, below
//! `count`; `lid` is its linear id in the group, below `size`.

use super::expression::Want;
use super::{Feature, Generator, Shape, Spread};
use crate::case::ELEMENTS_PER_ITEM;
use crate::tree::Node;
use crate::types::{INT, LONG, Type, UINT};

/// Which elements of a buffer are a work-item's own.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    Planes,
    Strided(u64),
    Reversed,
    Swapped,
    /// The element before the work-item's id, so the first work-item has none.
    Shifted,
}

pub(super) const LAYOUTS: [Layout; 8] = {
    use Layout::*;
    [Planes, Planes, Strided(2), Strided(3), Strided(4), Reversed, Swapped, Shifted]
};

pub(super) const IDS: [&str; 3] = ["gi", "gu", "gs"];

impl Generator {
    pub(super) fn any_input(&mut self) -> Option<(String, Type)> {
        self.any_memory(|shape| if let Shape::Input(ty) = *shape { Some(ty) } else { None })
    }

    pub(super) fn any_output(&mut self) -> Option<(String, (Type, Layout))> {
        self.any_memory(|shape| if let Shape::Output(ty, layout) = *shape { Some((ty, layout)) } else { None })
    }

    fn any_tile(&mut self) -> Option<(String, Type)> {
        self.any_memory(|shape| if let Shape::Tile(ty) = *shape { Some(ty) } else { None })
    }

    pub(super) fn own_index(&mut self, layout: Layout, id: &str) -> Node {
        let (parts, text) = match layout {
            Layout::Planes => (ELEMENTS_PER_ITEM, format!("(int)($) * count + {id}")),
            Layout::Strided(stride) => (stride, format!("{id} * {stride} + (int)($)")),
            Layout::Reversed => return Node::fixed(format!("{ELEMENTS_PER_ITEM} * count - 1 - {id}"), []),
            Layout::Swapped => return Node::fixed(format!("{id} ^ 1"), []),
            Layout::Shifted => return Node::fixed(format!("{id} - 1"), []),
        };
        let part = if self.chance(70) {
            Node::fixed(self.random.u64(..parts).to_string(), [])
        } else {
            self.index(parts, Spread::Varying)
        };
        Node::fixed(text, [part])
    }

    /// An index that rises with the id nearly everywhere, as at the edges of stencils and the ends of rows.
    fn bent_index(&mut self) -> Node {
        const FORMS: [&str; 12] = [
            "min(ID + (T)($), (T)count - 1)",
            "max((int)ID - (int)($), 0)",
            "clamp((int)ID + (int)($) - 150, 0, count - 1)",
            "ID < (T)($) ? 0 : ID",
            "(ID + (T)($)) % count",
            "ID / (T)($ + 1)",
            "ID % (T)($ + 1)",
            "ID / 100 * 100 + ID % 100 + $ % 2",
            "((int)ID - (int)($)) / 70 % count + count",
            "((ID + (T)($)) & 255) % (4u * count)",
            "(ID + $ % 3) & 511",
            "(ID >> 7) + (ID & 127) + $ % 2",
        ];
        let (id, ty) = self.pick(&[("gi", "int"), ("gi", "int"), ("gu", "uint"), ("gs", "ulong")]);
        let text = self.pick(&FORMS).replace("ID", id).replace('T', ty);
        let amount = if self.chance(50) {
            self.index(300, Spread::Uniform)
        } else {
            Node::fixed(self.pick(&["1", "2", "63", "129"]), [])
        };
        Node::fixed(text, [amount])
    }

    pub(super) fn input_read(&mut self, want: Want) -> Option<Node> {
        let (name, ty) = self.any_input()?;
        let (id, layout) = (self.pick(&IDS), self.pick(&LAYOUTS));
        let read = match layout {
            _ if want.spread == Spread::Uniform || self.chance(20) => {
                let index = self.index(format!("({ELEMENTS_PER_ITEM}u * count)"), want.spread);
                Node::expression(ty, format!("{name}[$]"), [index])
            }
            _ if self.chance(if self.has_long_rows() { 70 } else { 10 }) => {
                Node::expression(ty, format!("{name}[$]"), [self.bent_index()])
            }
            Layout::Strided(lanes) if self.has(Feature::Vectors) && !ty.is_vector() => {
                let vector = ty.with_lanes(lanes as usize);
                return Some(self.convert(
                    Node::expression(vector, format!("vload{lanes}({id}, {name})"), []),
                    vector,
                    want.ty,
                ));
            }
            Layout::Shifted => Node::expression(ty, format!("({ty})({id} > 0 ? {name}[{id} - 1] : {name}[0])"), []),
            _ => Node::expression(ty, format!("{name}[$]"), [self.own_index(layout, id)]),
        };
        Some(self.convert(read, ty, want.ty))
    }

    pub(super) fn shared_read(&mut self, want: Want) -> Option<Node> {
        let (name, ty) = self.any_tile()?;
        let index = match want.spread == Spread::Varying && self.chance(70) {
            true => Node::fixed(
                self.pick(&["lid", "size - 1 - lid", "(lid + 1) % size", "lid / 2", "lid ? lid - 1 : 0"]),
                [],
            ),
            false => self.index("size", want.spread),
        };
        Some(self.convert(Node::expression(ty, format!("{name}[$]"), [index]), ty, want.ty))
    }

    /// A read at an index that may be far outside the buffer, where a condition then excludes it.
    pub(super) fn guarded_read(&mut self) -> Option<Node> {
        let (name, ty) = self.any_input()?;
        let index_type = self.pick(&[INT, UINT, LONG]);
        let (id, stride) = (self.pick(&["gi", "(int)lid"]), self.pick(&[1, 1, 1, -1, 2, 3, 4, 5]));
        let start = self.pick(&["0", "3 * count", "4 * count"]);
        let spread = if self.chance(80) { Spread::Uniform } else { Spread::Varying };
        let text = format!(
            "{{ {index_type} at = ({index_type}){id} * {stride} + {start} + (int)($) - 20; \
             if (at >= 0 && at < {ELEMENTS_PER_ITEM} * count) h = h * 31 + fold_{ty}({name}[at]); }}"
        );
        Some(Node::line(text, [self.index(40, spread)]))
    }

    pub(super) fn output_access(&mut self) -> Option<Node> {
        let (name, (ty, layout)) = self.any_output()?;
        let id = self.pick(&IDS);
        if let Layout::Strided(lanes) = layout
            && self.has(Feature::Vectors)
            && !ty.is_vector()
            && self.chance(50)
        {
            let value = self.value(ty.with_lanes(lanes as usize), Spread::Varying);
            return Some(Node::line(format!("vstore{lanes}($, {id}, {name});"), [value]));
        }
        let guard = if let Layout::Shifted = layout { format!("if ({id} > 0) ") } else { String::new() };
        let index = self.own_index(layout, id);
        if self.chance(25) {
            return Some(Node::line(format!("{guard}h = h * 31 + fold_{ty}({name}[$]);"), [index]));
        }
        let operator = self.pick(&["=", "=", "+="]);
        Some(Node::line(format!("{guard}{name}[$] {operator} $;"), [index, self.value(ty, Spread::Varying)]))
    }

    /// Changes a tile between two barriers. What it stores is worked out before the first, as it may read the tile.
    pub(super) fn exchange(&mut self) -> Option<Node> {
        (self.scope.control == Spread::Uniform).then_some(())?;
        let (name, ty) = self.any_tile()?;
        let change = match self.random.u8(..6) {
            0 => format!("if (lid == at) {name}[0] = sent;"),
            1 => format!("if (lid < at && lid + at < size) {name}[lid] += {name}[lid + at] - sent;"),
            2 => format!("if (is_sent) {name}[size - 1 - lid] = sent;"),
            3 if (ty == INT || ty == UINT) && self.chance(50) => {
                let (operation, pointer) = (self.pick(&["sub", "min", "or"]), self.atomic_pointer(ty, "local"));
                let ordering = "memory_order_relaxed, memory_scope_work_group";
                format!("atomic_fetch_{operation}_explicit(({pointer})&{name}[lid % 3 % size], sent, {ordering});")
            }
            3 if ty == INT || ty == UINT => {
                format!("atomic_{}(&{name}[lid % 3 % size], sent);", self.pick(&["add", "max", "xor"]))
            }
            _ => format!("{name}[lid] = sent;"),
        };
        let mut declarations = vec![Node::line(format!("{ty} sent = $;"), [self.value(ty, Spread::Varying)])];
        declarations.push(Node::line("uint at = $;", [self.index("size", Spread::Uniform)]));
        declarations.push(Node::line("bool is_sent = $;", [self.condition(Spread::Varying)]));
        let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
        Some(Node::line(
            format!("{{\n$$${barrier}\n${barrier}\n}}"),
            declarations.into_iter().chain([Node::line(change, [])]),
        ))
    }
}
