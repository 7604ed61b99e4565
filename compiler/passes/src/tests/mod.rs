//! File tests of single passes: `cases/NAME.ir` goes in, and `cases/NAME.snap` is what should come out.

mod folding;

use crate::scalar::{self, dead_code, divisions, expand_copies, halves, hoist, if_convert, inductions};
use crate::scalar::{infer_spaces, inline, loop_form, orient, sink, variables};
use crate::vector::shape::{Lanes, Shape};
use crate::vector::{self, Request};
use crate::{Effort, Program, Specialisation, Traversal};
use cranecl_ir::*;

fn read(name: &str) -> Module {
    let path = format!("{}/src/tests/cases/{name}.ir", env!("CARGO_MANIFEST_DIR"));
    let module: Module = std::fs::read_to_string(path).unwrap().parse().unwrap();
    verify(&module).unwrap();
    module
}

fn expect(name: &str, body: &Body) {
    insta::with_settings!({ snapshot_path => "cases", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, format!("{body:#}"));
    });
}

/// Runs a pass on the file's last function as it stands, and shows the result untidied.
fn check_alone(name: &str, pass: impl FnOnce(&mut Body)) {
    let module = read(name);
    let mut body = module.functions.values().last().unwrap().body.clone().unwrap();
    pass(&mut body);
    crate::verify::verify(&module, &body);
    expect(name, &body);
}

fn check(name: &str, pass: impl FnOnce(&Module, Body) -> Body) {
    let module = read(name);
    let mut body = module.functions.values().last().unwrap().body.clone().unwrap();
    variables::promote_variables(&mut body);
    expect(name, &scalar::tidy(&module, pass(&module, scalar::tidy(&module, body))));
}

/// Runs what needs a whole program on the file's last function, a kernel.
fn check_kernel(name: &str, pass: impl FnOnce(&Program, FunctionId) -> Body) {
    let program = Program::new(read(name));
    expect(name, &pass(&program, program.module().functions.keys().next_back().unwrap()));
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

#[test]
fn only_a_variable_with_two_values_becomes_a_parameter() {
    check_alone("variables", variables::promote_variables);
}

#[test]
fn unused_and_unchanging_parameters_go() {
    check_alone("dead", |body| {
        let flow = Flow::new(body);
        dead_code::bypass_redundant_params(body, &flow);
        dead_code::remove_dead_code(body, &flow);
    });
}

#[test]
fn a_loop_gets_one_way_in_one_way_round_and_parameters_at_its_exit() {
    check_alone("loop_form", |body| {
        let flow = loop_form::canonicalise_loops(body);
        loop_form::close_loops(body, &flow);
    });
}

#[test]
fn arithmetic_sinks_into_the_branch_that_needs_it() {
    check_alone("branches", sink::sink_to_users);
}

#[test]
fn a_loops_exit_becomes_the_second_edge() {
    check_alone("exit_first", orient::orient_branches);
}

#[test]
fn division_by_a_constant_becomes_multiplication() {
    check("divisions", divisions::expand_divisions);
}

#[test]
fn a_neighbours_address_is_a_constant_away() {
    check("neighbours", |_, mut body| {
        assert!(scalar::share_addresses::share_addresses(&mut body));
        body
    });
}

#[test]
fn a_loop_that_retries_a_sum_becomes_one_atomic() {
    check("atomic_sum", |_, mut body| {
        assert!(scalar::atomic_sums::find_atomic_sums(&mut body));
        body
    });
}

fn row_of_lanes() -> Lanes {
    let ids = [Shape::strided(1, 0), Shape::UNIFORM, Shape::UNIFORM];
    Lanes { count: 4, local_ids: ids, global_ids: ids, item_param: None, small_objects: true, is_sub_group: false }
}

#[test]
fn a_loop_along_a_chunk_gets_a_faster_one_before_it() {
    check("chunk", |_, mut body| {
        assert!(vector::chunks::unroll_chunks(&mut body, &row_of_lanes()));
        body
    });
}

#[test]
fn every_element_of_a_small_array_is_tried() {
    check("small_array", |module, body| {
        vector::small_arrays::try_every_element(module, &Target::BASELINE, &body, &row_of_lanes(), |_| true).unwrap()
    });
}

#[test]
fn a_table_that_is_only_read_becomes_a_constant() {
    let mut module = read("table");
    crate::share_tables(&mut module);
    assert_eq!(module.globals.values().next().unwrap().initialiser.as_ref().unwrap().bytes[..5], [0, 0, 0, 0, 7]);
    expect("table", module.functions.values().next().unwrap().body.as_ref().unwrap());
}

#[test]
fn a_vote_before_a_break_gets_a_way_back_into_its_loop() {
    let mut module = read("vote_before_break");
    let body = |module: &mut Module| module.functions.values_mut().next().unwrap().body.take().unwrap();
    let mut marked = body(&mut module);
    let Terminator::Branch(_, [leave, step]) = marked[Block::new(1)].terminator.clone() else { unreachable!() };
    marked[leave.target].continuation = Some(step.target);
    module.functions.values_mut().next().unwrap().body = Some(marked);
    crate::anchor_loop_exits(&mut module);
    expect("vote_before_break", &body(&mut module));
}

#[test]
fn copies_become_loads_and_stores() {
    check("copies", expand_copies::expand_copies);
}

#[test]
fn a_generic_pointer_with_one_origin_gets_its_space() {
    check("spaces", |_, mut body| {
        assert!(infer_spaces::infer_spaces(&mut body));
        body
    });
}

#[test]
fn a_generic_pointer_aliases_all_but_constants() {
    check("generic_aliases", |_, body| body);
}

#[test]
fn a_half_that_is_never_stored_stays_a_float() {
    check("halves", |module, body| halves::expand_halves(module, &Target::BASELINE, body));
}

#[test]
fn only_loads_and_stores_keep_the_sources_vectors() {
    check("own_vectors", |module, body| vector::scalarise::scalarise(module, body, &SecondaryMap::new()));
}

#[test]
fn inlining_copies_no_branch_that_an_argument_rules_out() {
    check_kernel("calls", |program, kernel| inline::Inliner::everything(program).expand(kernel));
}

#[test]
fn a_value_crosses_a_barrier_in_the_arena_and_an_address_is_made_again() {
    let general = Specialisation::general(Effort::Scalar, Traversal::Groups { size: None });
    let specialisation = Specialisation { traversal: Traversal::Groups { size: Some([4, 1, 1]) }, ..general };
    check_kernel("regions", |program, kernel| program.lower(kernel, &specialisation).entry);
}

#[test]
fn a_known_shuffle_and_a_reduction_stay_in_registers() {
    check("cross_lane", |module, body| widened(module, body, true));
}

fn vectorised(module: &Module, body: Body) -> Body {
    widened(module, body, false)
}

fn widened(module: &Module, body: Body, is_sub_group: bool) -> Body {
    let item_param = is_sub_group.then_some(body.params().len());
    let ids = [Shape::strided(1, if is_sub_group { 2 } else { 0 }), Shape::UNIFORM, Shape::UNIFORM];
    let lanes = |count| Lanes { count, local_ids: ids, global_ids: ids, item_param, small_objects: true, is_sub_group };
    let for_width = |count| (body.clone(), lanes(count));
    let request = Request {
        module,
        target: &Target::BASELINE,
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
