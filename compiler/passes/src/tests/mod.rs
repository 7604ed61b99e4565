//! File tests of single passes: `cases/NAME.ir` goes in, and `cases/NAME.snap` is what should come out.

mod folding;

use crate::scalar::{self, hoist, if_convert, inductions, loop_form, variables};
use crate::vector::shape::{Lanes, Shape};
use crate::vector::{self, Request};
use cranecl_ir::*;

fn check(name: &str, pass: impl FnOnce(&Module, Body) -> Body) {
    let path = format!("{}/src/tests/cases/{name}.ir", env!("CARGO_MANIFEST_DIR"));
    let module: Module = std::fs::read_to_string(path).unwrap().parse().unwrap();
    verify(&module).unwrap();
    let mut body = module.functions.values().last().unwrap().body.clone().unwrap();
    variables::promote_variables(&mut body);
    let body = scalar::tidy(&module, pass(&module, scalar::tidy(&module, body)));
    insta::with_settings!({ snapshot_path => "cases", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, format!("{body:#}"));
    });
}

#[test]
fn values_and_loads_are_reused_until_a_store_may_change_them() {
    check("reuse", |_, body| body);
}

#[test]
fn a_union_becomes_shifts() {
    check("union", |module, body| scalar::optimise(module, body, false));
}

#[test]
fn unrolling_puts_an_array_in_registers() {
    check("array", |module, body| scalar::optimise(module, body, true));
}

#[test]
fn a_chain_of_tests_becomes_one_selection() {
    check("chain", |_, mut body| {
        if_convert::if_convert(&mut body, scalar::SCALAR_ARM_COST);
        body
    });
}

#[test]
fn only_what_a_loop_cannot_change_is_hoisted() {
    check("invariants", |_, mut body| {
        hoist::hoist_invariants(&mut body);
        body
    });
}

#[test]
fn a_counter_is_split_into_start_and_distance() {
    check("counter", |_, mut body| {
        let flow = loop_form::canonicalise_loops(&mut body);
        assert!(inductions::split_inductions(&mut body, &flow, |_, _| true));
        body
    });
}

fn vectorised(module: &Module, body: Body) -> Body {
    let ids = [Shape::strided(1, 0), Shape::UNIFORM, Shape::UNIFORM];
    let lanes = |count| Lanes {
        count,
        local_ids: ids,
        global_ids: ids,
        item_param: None,
        small_objects: true,
        is_sub_group: false,
    };
    let for_width = |count| (body.clone(), lanes(count));
    let request = Request {
        module,
        scalar: &body,
        for_width: &for_width,
        callee_may_wait: &|_| false,
        max_lanes: 4,
        is_forced: true,
        row_length: None,
        has_long_rows: true,
        checks_state: false,
    };
    vector::vectorise(&request).unwrap().body
}

#[test]
fn a_guard_needs_no_mask() {
    check("guard", vectorised);
}

#[test]
fn lanes_leave_a_loop_one_by_one() {
    check("divergent_loop", vectorised);
}
