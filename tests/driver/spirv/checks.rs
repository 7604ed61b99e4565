//! Reports name the module's source lines, or else its functions.

use super::*;

/// What a checked run of `classes.clcpp` prints.
fn report(flags: &[&str], extra: i32) -> String {
    let output = in_own_process(&[("CRANECL_CHECK", "all")], || {
        let cl = Session::new();
        let program = build(&cl, &compile(&sample("classes.clcpp"), &[&["-cl-std=CLC++"], flags].concat()));
        let (out, digits) = (cl.zeros::<i32>(1), cl.buffer(&[1, 2, 3]));
        program.kernel("k").run(1, &[&out, &digits, &extra]);
        assert!(extra > 0 || out.read() == [123]);
    });
    assert!(is_own_process() || output.status.success() == (extra == 0), "{}", text(&output.stderr));
    text(&output.stderr)
}

#[test]
fn a_stray_read_in_a_template_is_found_at_its_line() {
    let reports =
        [report(&["-O0", "-g"], 1), report(&["-O2", "-g"], 1), report(&["-O0"], 1), report(&["-O0", "-g"], 0)];
    let [unoptimised, optimised, without_lines, clean] = reports;
    for report in [unoptimised, optimised] {
        assert!(report.contains("kernels/classes.clcpp:9:16: error: memory: "), "{report}");
    }
    assert!(without_lines.starts_with("<function _ZN") && without_lines.contains("Span"), "{without_lines}");
    assert_eq!(clean, "");
}

#[test]
fn the_command_builds_a_module_and_explains_it_by_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let run = |module: &[u8]| {
        std::fs::write(&file, module).unwrap();
        output_of(Command::new(env!("CARGO_BIN_EXE_cranecl")).args(["build", "--explain"]).arg(file.path()))
    };
    let explanation = success(run(&compile(&sample("classes.clcpp"), &["-cl-std=CLC++", "-O0", "-g"])));
    assert!(explanation.contains("; kernel k") && explanation.contains("classes.clcpp:"), "{explanation}");
    let refusal = run(&framed("OpCapability PipeStorage", "", ""));
    assert!(refusal.status.code() == Some(1) && text(&refusal.stderr).contains("the capability PipeStorage"));
}

#[test]
fn a_line_may_come_from_a_debug_instruction() {
    let head = r#"OpExtension "SPV_KHR_non_semantic_info"
        %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
        %file = OpString "made.jl""#;
    let body = "%line = OpExtInst %void %debug DebugLine %source %c7 %c7 %c3 %c3\n PUT %c1\n PUT %c2";
    let output = in_own_process(&[("CRANECL_CHECK", "memory")], || {
        let (cl, module) = (Session::new(), framed(head, "%source = OpExtInst %void %debug DebugSource %file", body));
        results(&cl, &build(&cl, &module), 1);
    });
    assert!(text(&output.stderr).starts_with("made.jl:7:3: error: memory: "), "{}", text(&output.stderr));
}
