//! Source as a tree of text, whose nodes say how they may be simplified without making the kernel invalid or racy.

use crate::case::Case;
use crate::types::Type;
use cranecl_compiler::ir::NdRange;
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It stays, though its children may change.
    Fixed,
    /// It may be left out. If that leaves a name undeclared, the build fails and the change is not kept.
    Optional,
    /// It may be left out, or give way to one of its blocks.
    Compound,
    Block,
    /// It may give way to a constant, or to a part of itself that has its type.
    Expression(Type),
}

#[derive(Clone)]
pub struct Node {
    pub role: Role,
    /// Each `$` stands for the next child.
    pub text: String,
    pub children: Vec<Node>,
}

impl Node {
    pub fn new(role: Role, text: impl Into<String>, children: impl IntoIterator<Item = Node>) -> Self {
        let node = Self { role, text: text.into(), children: children.into_iter().collect() };
        assert_eq!(node.text.matches('$').count(), node.children.len(), "{}", node.text);
        node
    }

    pub fn fixed(text: impl Into<String>, children: impl IntoIterator<Item = Node>) -> Self {
        Self::new(Role::Fixed, text, children)
    }

    pub fn expression(ty: Type, text: impl Into<String>, children: impl IntoIterator<Item = Node>) -> Self {
        Self::new(Role::Expression(ty), text, children)
    }

    pub fn line(text: impl Into<String>, children: impl IntoIterator<Item = Node>) -> Self {
        Self::new(Role::Optional, text.into() + "\n", children)
    }

    pub fn joined(separator: &str, children: Vec<Node>) -> Self {
        Self::fixed(vec!["$"; children.len()].join(separator), children)
    }

    pub fn block(statements: Vec<Node>) -> Self {
        Self::new(Role::Block, format!("{{\n{}}}", "$".repeat(statements.len())), statements)
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut children = self.children.iter();
        self.text.split('$').try_for_each(|text| {
            f.write_str(text)?;
            children.next().map_or(Ok(()), |child| child.fmt(f))
        })
    }
}

pub struct RandomKernel {
    pub seed: u64,
    pub range: NdRange,
    pub root: Node,
}

impl RandomKernel {
    pub fn case(&self) -> Case {
        let mut source = indented(&self.root.to_string());
        for ty in Type::all().rev() {
            if source.contains(&format!("fold_{ty}(")) {
                source = fold_function(ty) + &source;
            }
        }
        if source.contains("half") {
            source.insert_str(0, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
        }
        Case { seed: self.seed, range: self.range, source }
    }
}

/// Hashes a value. Which NaN it is may differ between back ends, so all count as one.
fn fold_function(ty: Type) -> String {
    let hash = match (ty.lanes, ty.is_float(), ty.lane_bytes) {
        (1, true, 2) => "v == v ? as_ushort(v) : 7".into(),
        (1, true, 4) => "v == v ? as_uint(v) : 7".into(),
        (1, true, _) => "v == v ? fold_ulong(as_ulong(v)) : 7".into(),
        (1, false, 8) => "v ^ v >> 29".into(),
        (1, false, _) => "v".into(),
        (3, ..) => format!("fold_{}(v.xy) * 5 + fold_{}(v.z)", ty.with_lanes(2), ty.lane()),
        (lanes, ..) => format!("fold_{0}(v.lo) * {1} + fold_{0}(v.hi)", ty.with_lanes(lanes / 2), lanes + 1),
    };
    format!("uint fold_{ty}({ty} v) {{ return {hash}; }}\n")
}

fn indented(source: &str) -> String {
    let mut depth = 0;
    let indent = |line: &str| {
        let margin = "    ".repeat(depth - usize::from(line.starts_with('}')));
        depth = depth + line.matches('{').count() - line.matches('}').count();
        format!("{margin}{line}\n")
    };
    source.lines().filter(|line| !line.is_empty()).map(indent).collect()
}
