use crate::program::{build, compile};
use cranecl_ir::Linkage;

const SINES: &str = "kernel void test(global float4 *p) { p[0] = sin(p[0]) + cos(p[1]) + sin(p[2].x); }";

#[test]
fn only_what_is_called_is_brought_in_and_only_once() {
    let module = build(SINES);
    let mut names: Vec<_> = module.functions.values().map(|function| function.name.as_str()).collect();
    names.sort_unstable();
    assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "{names:?}");
    assert!(names.contains(&"sin(float)") && !names.contains(&"tan(float)"), "{names:?}");
    assert!(module.functions.values().all(|function| function.body.is_some()));
    assert_eq!(module.globals.len(), 1);
}

#[test]
fn linking_again_changes_nothing() {
    let linked = build(SINES);
    let mut again = linked.clone();
    cranecl_builtins::link(&mut again).unwrap();
    assert_eq!(again, linked);
}

#[test]
fn an_unknown_builtin_is_named() {
    let mut module = compile(SINES);
    module.functions.values_mut().find(|function| function.linkage == Linkage::Builtin).unwrap().name = "sine()".into();
    let error = cranecl_builtins::link(&mut module).unwrap_err();
    assert_eq!(error.to_string(), "there is no built-in function 'sine()'");
}
