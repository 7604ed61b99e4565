//! A check that can't be done is a finding.

use cranecl_check::{Checker, Finding, Kind, Kinds, Setting, host_function, instrument};
use cranecl_ir::{Module, NdRange, SecondaryMap};
use std::sync::Arc;

/// The findings of a launch in which `work` stands for the kernel's code.
fn findings(text: &str, work: impl FnOnce()) -> Vec<Finding> {
    let mut module: Module = text.parse().unwrap();
    let catalogue = Arc::new(instrument(&mut module, Kinds::from_iter(Kind::ALL)));
    let kernel = *catalogue.kernels.keys().next().unwrap();
    let range = NdRange { dimensions: 1, offset: [0; 3], global: [1; 3], local: [1; 3] };
    let setting = Setting { range, sub_group_size: 16, globals: &SecondaryMap::new(), allocations: Vec::new() };
    let checker = Checker::new(catalogue, kernel, &[], setting).unwrap();
    checker.worker().run([0; 3], work);
    checker.take_findings()
}

#[track_caller]
fn expect_failure(findings: &[Finding]) {
    let [Finding { kind: Kind::Unchecked, is_warning: false, message, kernel, .. }] = findings else {
        panic!("{findings:?}");
    };
    assert!(message.starts_with("checking failed: internal error in cranecl: "), "{message}");
    assert_eq!(kernel.as_deref(), Some("k"));
}

#[test]
fn a_panic_during_a_launch_is_an_error() {
    const EMPTY: &str = "kernel @k() {\n    return\n}\n";
    assert_eq!(findings(EMPTY, || ()), []);
    // SAFETY: no hook has this number, so no operand is looked at.
    expect_failure(&findings(EMPTY, || _ = unsafe { host_function(u64::MAX, 0, 0, 0, 0, 0) }));
}

#[test]
fn a_program_that_can_not_be_instrumented_says_so_at_each_launch() {
    expect_failure(&findings("kernel @k() {\n    call @k()\n    return\n}\n", || ()));
}
