//! Branches, loops and jumps. Every loop has a small counter of its own, so all kernels end.

use super::{Exit, Feature, Generator, Shape, Spread};
use crate::case::ELEMENTS_PER_ITEM;
use crate::tree::{Node, Role};
use crate::types::{INT, LONG, UINT};

fn compound(text: String, children: impl IntoIterator<Item = Node>) -> Option<Node> {
    Some(Node::new(Role::Compound, text + "\n", children))
}

impl Generator {
    /// The control inside a new statement, which can be uniform only if that around it is.
    fn inner_control(&mut self) -> Spread {
        let percent = if self.cooperates() { 60 } else { 30 };
        if self.scope.control == Spread::Uniform && self.chance(percent) { Spread::Uniform } else { Spread::Varying }
    }

    /// The spread of a condition or a bound. Varying control may rest on uniform values too.
    fn deciding_spread(&mut self, control: Spread) -> Spread {
        if self.chance(25) { Spread::Uniform } else { control }
    }

    fn decision(&mut self, control: Spread) -> Node {
        let spread = self.deciding_spread(control);
        self.condition(spread)
    }

    /// Hides the ways out that have this text, as an inner loop or switch does, and offers its own.
    fn offer_exit(&mut self, statement: &str, spread: Spread) {
        self.scope.exits.retain(|exit| exit.statement != statement);
        self.scope.exits.push(Exit { statement: statement.into(), spread });
    }

    pub(super) fn branch(&mut self) -> Option<Node> {
        let control = self.inner_control();
        let (condition, taken) = (self.decision(control), self.block(control));
        if self.chance(50) {
            return compound("if ($) $".into(), [condition, taken]);
        }
        compound("if ($) $ else $".into(), [condition, taken, self.block(control)])
    }

    pub(super) fn counted_loop(&mut self) -> Option<Node> {
        self.has(Feature::Loops).then_some(())?;
        let (control, i, ty) = (self.inner_control(), self.fresh("i"), self.pick(&[INT, INT, UINT, LONG]));
        let spread = self.deciding_spread(control);
        let bound =
            if self.chance(35) { Node::fixed(self.random.u8(..6).to_string(), []) } else { self.index(5, spread) };
        let bound = Node::fixed(format!("({ty})($)"), [bound]);
        let body = self.scoped(|this| {
            this.declare(&i, Shape::Value(ty), control, false);
            this.offer_exit("break;", control);
            this.offer_exit("continue;", control);
            this.block(control)
        });
        match self.random.u8(..7) {
            0 => compound(format!("for ({ty} {i} = $; {i} > 0; {i}--) $"), [bound, body]),
            1 => compound(format!("{{ {ty} {i} = 0; do $ while (++{i} < $); }}"), [body, bound]),
            2 => compound(format!("{{ {ty} {i} = 0; while ({i}++ < 4 && $) $ }}"), [self.decision(control), body]),
            3 if control == Spread::Varying => {
                compound(format!("for ({ty} {i} = lid; {i} < $ * size / 2; {i} += size) $"), [bound, body])
            }
            4 => compound(format!("for ({ty} {i} = 1; {i} < 2 * $; {i} *= 2) $"), [bound, body]),
            _ => compound(format!("for ({ty} {i} = 0; {i} < $; {i}++) $"), [bound, body]),
        }
    }

    /// A loop whose last value is used after it, and so leaves it without passing through its header.
    pub(super) fn search_loop(&mut self) -> Option<Node> {
        self.has(Feature::Loops).then_some(())?;
        let (control, i) = (self.inner_control(), self.fresh("i"));
        let (ty, parts) = self.scoped(|this| {
            this.declare(&i, Shape::Value(INT), control, false);
            let spread = this.pick(&[Spread::Uniform, Spread::Varying]);
            let (ty, found) = match this.any_input().filter(|_| this.chance(50)) {
                Some((name, ty)) => {
                    (ty, Node::expression(ty, format!("{name}[{i} * count + $]"), [this.index("count", spread)]))
                }
                None => {
                    let ty = this.any_type();
                    (ty, this.value(ty, spread))
                }
            };
            let goes_on = this.decision(control);
            this.offer_exit("break;", control);
            this.offer_exit("continue;", control);
            (ty, [found, this.block(control), goes_on])
        });
        let search = format!("do {{ last_{i} = $; $ }} while (++{i} < {ELEMENTS_PER_ITEM} && $);");
        compound(format!("{{ int {i} = 0; {ty} last_{i}; {search} h = h * 31 + fold_{ty}(last_{i}); }}"), parts)
    }

    pub(super) fn switch(&mut self) -> Option<Node> {
        self.has(Feature::Switch).then_some(())?;
        let control = self.inner_control();
        let mut labels = ["case 0:", "case 1:", "case 2: case 6:", "case 4:", "default:"];
        self.random.shuffle(&mut labels);
        let selector = self.index(7, control);
        let cases = self.scoped(|this| {
            this.offer_exit("break;", control);
            let count = this.random.usize(1..5);
            let case = |label| {
                Node::line(format!("{label} ${}", this.pick(&[" break;", " break;", ""])), [this.block(control)])
            };
            labels[..count].iter().map(case).collect()
        });
        compound("switch ($) {\n$}".into(), [selector, Node::joined("", cases)])
    }

    pub(super) fn forward_goto(&mut self) -> Option<Node> {
        self.has(Feature::Goto).then_some(())?;
        let (control, label) = (self.inner_control(), self.fresh("skip"));
        let block = self.scoped(|this| {
            this.offer_exit(&format!("goto {label};"), control);
            this.block(control)
        });
        compound(format!("$\n{label}:;"), [block])
    }

    /// A loop that may have a second entry, which makes the flow irreducible.
    pub(super) fn goto_loop(&mut self) -> Option<Node> {
        self.has(Feature::Goto).then_some(())?;
        let (control, n) = (self.inner_control(), self.fresh("n"));
        let (trips, enters_late) = (self.index(4, control), self.decision(control));
        let entry = if self.chance(60) {
            Node::line(format!("if ($) goto middle_{n};"), [enters_late])
        } else {
            Node::fixed("", [])
        };
        let text = format!("{{\nint {n} = $;\n$top_{n}: $\nmiddle_{n}: $\nif ({n}-- > 0) goto top_{n};\n}}");
        compound(text, [trips, entry, self.block(control), self.block(control)])
    }

    pub(super) fn jump(&mut self) -> Option<Node> {
        self.has(Feature::Jumps).then_some(())?;
        let control = self.scope.control;
        let exits = self.scope.exits.iter().filter(|exit| control == Spread::Uniform || exit.spread == Spread::Varying);
        let Exit { statement, spread } = self.random.choice(Vec::from_iter(exits))?.clone();
        if control == Spread::Varying && self.chance(15) {
            return Some(Node::line(statement, []));
        }
        Some(Node::line(format!("if ($) {statement}"), [self.decision(spread)]))
    }

    /// Work-items may leave a kernel at any point: later barriers don't wait for them.
    pub(super) fn early_return(&mut self) -> Option<Node> {
        (self.has(Feature::EarlyReturn) && self.scope.is_in_kernel).then_some(())?;
        Some(Node::line("if ($) { results[gi] = h; return; }", [self.decision(Spread::Varying)]))
    }
}
