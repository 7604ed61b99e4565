//! The parser. After a syntax error it plans a repair of the token stream and parses the declaration again, so the
//! grammar needs no error rules and the checker still sees the rest of the function.

mod actions;
pub mod ast;
mod attributes;
mod feed;
mod recovery;
mod terminals;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    grammar,
    "/syntax/grammar.rs"
);

pub use attributes::AttributeKind;

use crate::check::Checker;
use crate::preprocess::Unit;
use actions::Actions;
use feed::{Feed, Names};
use std::cell::RefCell;

/// Hands each top-level declaration to the checker.
pub fn parse<'a>(unit: &'a Unit, checker: Checker<'a>) -> Checker<'a> {
    let names = std::rc::Rc::new(RefCell::new(Names::default()));
    let mut actions = Actions::new(unit, names.clone(), checker);
    let mut repairs = Vec::new();
    loop {
        let start = actions.restart();
        let feed = Feed::new(unit, &names, start, &repairs);
        let Err(error) = grammar::UnitParser::new().parse(&mut actions, feed) else { break };
        if !recovery::recover(unit, &mut actions.checker, error, actions.unfinished, &mut repairs) {
            break;
        }
    }
    actions.checker
}
