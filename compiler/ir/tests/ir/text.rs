use crate::verified;
use cranecl_ir::Module;

#[test]
fn everything_prints_as_it_was_read() {
    let text = include_str!("everything.ir");
    let module = verified(text);
    assert_eq!(format!("{module:#}"), text);
    assert_eq!(format!("{:#}", verified(&module.to_string())), text);
}

#[test]
fn names_are_free_and_may_be_used_before_their_definition() {
    let module = verified(
        "function @f(x: i8) -> i8 {
            jump first ; Comments are skipped.
        last:
            return slot
        never:
            unreachable
        first:
            slot: i8 = add x, 255
            jump last
        }",
    );
    let body = module.functions.values().next().unwrap().body.as_ref().unwrap();
    let expected =
        "(v0: i8) {\n    jump block1\nblock1:\n    v1: i8 = add v0, -1\n    jump block2\nblock2:\n    return v1\n}\n";
    assert_eq!(format!("{body:#}"), expected);
}

#[test]
fn errors_name_the_line() {
    for (statements, expected) in [
        ("return x", "line 2: `x` is not defined"),
        ("jump away", "line 2: `away` is not defined"),
        ("return 1", "line 2: `1` needs a type here, as in `1:i32`"),
        ("x: i32 = frob", "line 2: `frob` is no operation"),
        ("call @g()", "line 2: @g is not defined"),
        ("x: i8 = clz 1\nx: i8 = clz 1", "line 3: `x` is defined twice"),
        ("barrier.device 1", "line 3: expected an instruction or a terminator before `}`"),
    ] {
        let error = format!("function @f() {{\n{statements}\n}}").parse::<Module>().unwrap_err();
        assert_eq!(error.to_string(), expected);
    }
}
