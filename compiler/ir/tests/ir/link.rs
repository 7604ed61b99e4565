use crate::verified;
use cranecl_ir::*;

fn linked(texts: &[&str]) -> Result<Module, String> {
    link(texts.iter().map(|text| verified(text)).collect()).inspect(|module| verify(module).unwrap())
}

fn constant_function(name: &str, linkage: &str, value: u32) -> String {
    format!("function @{name}() -> i32 {linkage} {{\nreturn {value}:i32\n}}\n")
}

fn caller(name: &str) -> String {
    format!("function @{name}() -> i32 {{\nx: i32 = call @f()\nreturn x\n}}\n")
}

fn result_of(module: &Module, name: &str) -> u64 {
    let data = ConstantData::new(module).unwrap();
    // SAFETY: these functions read only constants.
    unsafe { Interpreter::new(module, data.addresses()).call(module.function_named(name).unwrap(), &[]) }.unwrap()[0][0]
}

#[test]
fn each_call_finds_the_definition_that_linkage_gives_it() {
    let declared = format!("function @f() -> i32\n{}", caller("declared"));
    let internal = constant_function("f", "internal", 1) + &caller("internal");
    let inline = constant_function("f", "inline", 2) + &caller("inline");
    let external = constant_function("f", "external", 3);
    let module = linked(&[&declared, &internal, &inline, &external]).unwrap();
    assert_eq!(["declared", "internal", "inline"].map(|name| result_of(&module, name)), [3, 1, 2]);
    assert_eq!(module.functions.len(), 6);
    assert_eq!(result_of(&linked(&[&internal, &declared, &inline]).unwrap(), "declared"), 2);
}

#[test]
fn globals_are_resolved_and_relocated() {
    let user = r#"
        global @numbers constant bytes 0 align 4
        global @second constant internal bytes 8 align 8 = "04", 0: @numbers
        function @f() -> i32 {
            holder: ptr.constant = global_address @second
            address: ptr.constant = load holder
            x: i32 = load address
            return x
        }"#;
    let owner = r#"global @numbers constant bytes 12 align 4 = "010000002a""#;
    assert_eq!(result_of(&linked(&[user, owner]).unwrap(), "f"), 42);
}

#[test]
fn clashes_are_errors_with_positions() {
    let unit = |file: &str| format!("file \"{file}\"\n{}", constant_function("f", "at 0:3:5", 1));
    assert_eq!(
        linked(&[&unit("a.cl"), &unit("b.cl")]).unwrap_err(),
        "b.cl:3:5: error: 'f' is defined more than once\na.cl:3:5: note: the other one is here\n"
    );
    let mismatch = linked(&["function @f() -> i64", &unit("a.cl")]).unwrap_err();
    assert!(mismatch.starts_with("error: 'f' is declared with a type other than"), "{mismatch}");
}

#[test]
fn only_what_a_kernel_reaches_must_be_defined() {
    let module = verified(
        r#"file "a.cl"
        global @table constant bytes 0 align 1
        function @unused()
        function @builtin() builtin
        function @missing() at 0:2:3
        kernel @k() {
            call @builtin()
            call @missing()
            p: ptr.constant = global_address @table at 0:4:1
            return
        }"#,
    );
    assert_eq!(
        check_executable(&module).unwrap_err(),
        "a.cl:2:3: error: undefined reference to 'missing'\na.cl:4:1: error: undefined reference to 'table'\n"
    );
}

fn call_chain(length: usize, last_callee: &str) -> Module {
    let mut text = "file \"a.cl\"\nfunction @end() builtin\nkernel @k() {\ncall @f1()\nreturn\n}\n".to_owned();
    for n in 1..=length {
        let callee = if n == length { last_callee.into() } else { format!("f{}", n + 1) };
        text += &format!("function @f{n}() {{\ncall @{callee}() at 0:{n}:1\nreturn\n}}\n");
    }
    verified(&text)
}

#[test]
fn recursion_is_refused_with_its_cycle() {
    assert_eq!(
        check_executable(&call_chain(3, "f2")).unwrap_err(),
        "a.cl:3:1: error: recursion is not allowed in OpenCL C, but 'f2' calls itself\n\
         a.cl:2:1: note: 'f2' calls 'f3'\n\
         a.cl:3:1: note: 'f3' calls 'f2'\n"
    );
    assert_eq!(check_executable(&call_chain(50_000, "end")), Ok(()));
}
