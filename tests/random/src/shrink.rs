//! Making a failing kernel small, by greedy changes that keep the failure.

use crate::case::Case;
use crate::tree::{Node, RandomKernel, Role};

pub fn shrink(kernel: &mut RandomKernel, mut still_fails: impl FnMut(&Case) -> bool) {
    // Statements go first: they are few, and each takes many expressions along.
    for with_expressions in [false, true] {
        while shrink_range(kernel, &mut still_fails)
            | shrink_at(kernel, &mut Vec::new(), with_expressions, &mut still_fails)
        {}
    }
}

/// The source asks for its sizes, and declares arrays for the first range, so any smaller one is valid.
fn shrink_range(kernel: &mut RandomKernel, still_fails: &mut impl FnMut(&Case) -> bool) -> bool {
    let first = kernel.range;
    for dimension in 0..3 {
        let (size, offset) = (kernel.range.local[dimension], kernel.range.offset[dimension]);
        let groups = kernel.range.global[dimension] / size;
        for (groups, size, offset) in
            [(1, 1, 0), (1, size / 2, offset), (1, size, offset), (groups, size / 2, offset), (groups, size, 0)]
        {
            let before = kernel.range;
            let range = &mut kernel.range;
            (range.global[dimension], range.local[dimension], range.offset[dimension]) = (groups * size, size, offset);
            if size > 0 && kernel.range != before && still_fails(&kernel.case()) {
                break;
            }
            kernel.range = before;
        }
    }
    kernel.range != first
}

fn node_at<'a>(kernel: &'a mut RandomKernel, path: &[usize]) -> &'a mut Node {
    path.iter().fold(&mut kernel.root, |node, &index| &mut node.children[index])
}

fn shrink_at(
    kernel: &mut RandomKernel,
    path: &mut Vec<usize>,
    with_expressions: bool,
    still_fails: &mut impl FnMut(&Case) -> bool,
) -> bool {
    if matches!(node_at(kernel, path).role, Role::Expression(_)) && !with_expressions {
        return false;
    }
    let mut has_shrunk = false;
    for simpler in simplifications(node_at(kernel, path)) {
        let original = std::mem::replace(node_at(kernel, path), simpler);
        has_shrunk = still_fails(&kernel.case());
        if has_shrunk {
            break;
        }
        *node_at(kernel, path) = original;
    }
    // Last first, so that uses go before their declarations.
    for index in (0..node_at(kernel, path).children.len()).rev() {
        path.push(index);
        has_shrunk |= shrink_at(kernel, path, with_expressions, still_fails);
        path.pop();
    }
    has_shrunk
}

fn simplifications(node: &Node) -> Vec<Node> {
    let mut simpler = Vec::new();
    match node.role {
        Role::Fixed | Role::Block => {}
        Role::Optional => simpler.push(Node::fixed("", [])),
        Role::Compound => {
            simpler.push(Node::fixed("", []));
            // Out of its loop, a jump would go to an outer one, which might hold a barrier.
            let jumps = |block: &Node| ["break;", "continue;"].iter().any(|jump| block.to_string().contains(jump));
            let blocks = node.children.iter().filter(|child| child.role == Role::Block && !jumps(child));
            simpler.extend(
                blocks.map(|block| Node::new(Role::Optional, "$".repeat(block.children.len()), block.children.clone())),
            );
        }
        Role::Expression(ty) => {
            simpler.extend([1, 0].map(|value| Node::fixed(format!("(({ty}){value})"), [])));
            nearest_with_role(node, node.role, &mut simpler);
        }
    }
    simpler
}

fn nearest_with_role(node: &Node, role: Role, found: &mut Vec<Node>) {
    for child in &node.children {
        if child.role == role { found.push(child.clone()) } else { nearest_with_role(child, role, found) }
    }
}
