//! A module that is malformed or unsupported gets a log that says why.

use super::*;

#[test]
fn the_log_names_the_instruction_or_what_it_needs() {
    let cl = Session::new();
    let nested = String::from_iter((0..300).map(|depth| format!("%t{} = OpTypeStruct %t{depth}\n", depth + 1)));
    let nested = format!("%t0 = OpTypeStruct %int\n{nested}");
    let join = "%yes = OpIEqual %bool %c0 %c1\n OpBranchConditional %yes %arm %join
        %arm = OpLabel\n %a = OpIAdd %int %c1 %c2\n OpBranch %join\n %join = OpLabel\n";
    let cases = [
        ("OpCapability NamedBarrier", "", "", "the capability NamedBarrier is not supported"),
        (r#"OpExtension "SPV_KHR_multiview""#, "", "", r#"the extension "SPV_KHR_multiview""#),
        (r#"%glsl = OpExtInstImport "GLSL.std.450""#, "", "", "GLSL.std.450"),
        ("OpMemoryModel Physical32 OpenCL", "", "", "not Physical32"),
        ("OpExecutionMode %k Initializer", "", "", "the execution mode Initializer"),
        ("OpExecutionMode %k SubgroupSize 5", "", "", "sub-groups of 5"),
        ("", "%wide = OpTypeInt 128 0", "", "integers of 128 bits"),
        ("", &nested, "", "nested more than 255 deep"),
        ("", "", "%a = OpFAdd %float %c1 %c2", r#"in function "k": OpFAdd at word "#),
        ("", "", "%a = OpIAdd %long %c1 %c2", "it gives i32, not i64"),
        ("", "", "%a = OpIAdd %int %a %c2", "is no value that is defined here"),
        ("", "", "%a = OpExtInst %int %std sin %c1", "OpenCL has no operation sin(int)"),
        ("", "%v = OpTypeVector %char 4\n %z = OpConstantNull %v", "%a = OpDot %int %z %z", "it takes only floats"),
        ("", "", "OpStore %out %out", "OpStore at word "),
        ("", "", "OpBranch %c1\n %next = OpLabel", "is no block of this function"),
        ("", "", "%a = OpFunctionCall %void %k %out", "recursion"),
        ("", "", &format!("{join} %b = OpPhi %int %a %arm"), "lacks a value"),
        ("", "", &format!("{join} PUT %a"), "is no value that is defined here"),
        ("", "", &format!("{} PUT %a", join.replace("%arm %join", "%join %arm")), "does not dominate its use"),
    ];
    for (head, declarations, body, expected) in cases {
        let log = try_build(&create(&cl, &framed(head, declarations, body))).unwrap_err();
        assert!(log.contains(expected), "{expected}: {log}");
    }
}
