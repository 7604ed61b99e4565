//! What makes the checking mode's operations cheaper, and writes them out at the end.

mod bounds;
pub mod journal;
mod ranges;
mod reads;

use crate::scalar::tidy;
use cranecl_ir::*;
use ranges::Ranges;

pub use bounds::known_zeros;

/// Drops the tests of bounds that can't fail, which leaves straight code, and has reads there share their entries.
pub fn lighten(module: &Module, mut body: Body, local_size: Option<[u64; 3]>) -> Body {
    let has = |body: &Body, test: fn(Op) -> bool| body.instructions().any(|value| test(body[value].op));
    if has(&body, |op| matches!(op, Op::Within(_))) {
        let ranges = Ranges::new(&body, local_size);
        if bounds::fold_bounds(&mut body, &ranges) {
            body = tidy(module, crate::copier::simplify(module, &body));
        }
    }
    if has(&body, |op| op == Op::Host(HostCalls::Noted)) {
        let ranges = Ranges::new(&body, local_size);
        reads::merge_reads(&mut body, &ranges);
    }
    body
}
