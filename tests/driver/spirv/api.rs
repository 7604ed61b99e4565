//! Creating, specialising, linking and saving programs from SPIR-V.

use super::*;
use std::ffi::{CStr, CString};

/// Gives `5 * scale`, the size of an array of that length, and whether `flag` is set.
fn specialisable() -> Vec<u8> {
    let head = "OpDecorate %scale SpecId 11\n OpDecorate %flag SpecId 12";
    let declarations = "%scale = OpSpecConstant %int 2\n %flag = OpSpecConstantFalse %bool\n %c5 = OpConstant %int 5
        %product = OpSpecConstantOp %int IMul %scale %c5\n %chosen = OpSpecConstantOp %int Select %flag %c1 %c0
        %array = OpTypeArray %int %product\n %p_array = OpTypePointer CrossWorkgroup %array
        %variable = OpVariable %p_array CrossWorkgroup";
    framed(head, declarations, "PUT %product\n %size = OpSizeOf %int %variable\n PUT %size\n PUT %chosen")
}

fn specialise<T>(program: &Program, id: u32, value: T) -> cl_int {
    cl!(clSetProgramSpecializationConstant(program.handle, id, size_of::<T>(), from(&[value])))
}

fn reloaded<'a>(cl: &'a Session, program: &Program) -> Program<'a> {
    let mut binary = vec![0_u8; query!(usize, clGetProgramInfo(program.handle, CL_PROGRAM_BINARY_SIZES))[0]];
    ok(cl!(clGetProgramInfo(program.handle, CL_PROGRAM_BINARIES, 8, to(&mut [binary.as_mut_ptr()]), null_mut())));
    let created =
        create!(clCreateProgramWithBinary(cl.context, 1, &cl.device, &binary.len(), &mut binary.as_ptr(), null_mut()));
    cl.adopt(created.unwrap())
}

#[test]
fn the_device_says_what_it_takes() {
    let cl = Session::new();
    assert!(query_text!(clGetDeviceInfo(cl.device, CL_DEVICE_IL_VERSION)).starts_with("SPIR-V_1.0 SPIR-V_1.1"));
    let names = |query| {
        // SAFETY: each is a string that lasts as long as the driver.
        let name = |address: usize| unsafe { CStr::from_ptr(address as *const _) }.to_str().unwrap();
        Vec::from_iter(query!(usize, clGetDeviceInfo(cl.device, query)).into_iter().map(name))
    };
    let capabilities = query!(u32, clGetDeviceInfo(cl.device, CL_DEVICE_SPIRV_CAPABILITIES));
    let (sets, extensions) = (names(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS), names(CL_DEVICE_SPIRV_EXTENSIONS));
    assert!(capabilities.contains(&6) && sets.contains(&"OpenCL.std") && extensions.contains(&"SPV_KHR_linkonce_odr"));
    let mut head = String::from_iter(capabilities.iter().map(|number| format!("OpCapability !{number}\n")));
    head.extend(extensions.iter().map(|name| format!("OpExtension {name:?}\n")));
    head.extend(sets.iter().enumerate().map(|(index, name)| format!("%set{index} = OpExtInstImport {name:?}\n")));
    build(&cl, &framed(&head, "", ""));
}

#[test]
fn a_program_keeps_its_module_and_needs_a_header() {
    let (cl, module) = (Session::new(), framed("", "", ""));
    let handle = extension!(cl, clCreateProgramWithILKHR_t(cl.context, from(&module), module.len(), null_mut()));
    let program = cl.adopt(handle);
    assert_eq!(query!(u8, clGetProgramInfo(program.handle, CL_PROGRAM_IL)), module);
    for (start, length) in [(null(), 20), (from(&module), 0), (from(&module), 22), (from(&module[4..]), 20)] {
        assert_eq!(create!(clCreateProgramWithIL(cl.context, start, length)), Err(CL_INVALID_VALUE));
    }
}

#[test]
fn constants_are_specialised_for_the_next_build_and_stay_in_its_binary() {
    let cl = Session::new();
    let program = build(&cl, &specialisable());
    assert_eq!(specialise(&program, 13, 0_u32), CL_INVALID_SPEC_ID);
    assert_eq!(specialise(&program, 12, 0_u32), CL_INVALID_VALUE);
    assert_eq!(specialise(&cl.build("", "").unwrap(), 11, 0_u32), CL_INVALID_PROGRAM);
    assert_eq!([specialise(&program, 11, 3_u32), specialise(&program, 12, 1_u8)], [CL_SUCCESS; 2]);
    assert_eq!(results(&cl, &program, 3), [10, 40, 0]);
    assert_eq!(try_build(&program), Ok(()));
    let copy = reloaded(&cl, &program);
    assert_eq!(try_build(&copy), Ok(()));
    assert_eq!([&program, &copy].map(|program| results(&cl, program, 3)), [[15, 60, 1]; 2]);
}

#[test]
fn modules_link_with_source_and_share_inline_variables() {
    let cl = Session::new();
    let file = tempfile::Builder::new().suffix(".clcpp").tempfile().unwrap();
    let from_cpp = |text: &str| {
        let shared = "struct Pair { int a, b; };\ntemplate <typename T> struct Box { static T value; };
            template <typename T> T Box<T>::value = 1;\n";
        std::fs::write(&file, [shared, text].concat()).unwrap();
        create(&cl, &compile(file.path(), &["-cl-std=CLC++", "-O0"]))
    };
    let source = CString::new(
        "typedef struct { int a, b; } Pair; int bump(void);
        Pair swapped(Pair p) { p.a += bump(); return (Pair){p.b, p.a}; }",
    )
    .unwrap();
    let units = [
        from_cpp(r#"extern "C" int bump() { return Box<int>::value += 10; }"#),
        cl.adopt(create!(clCreateProgramWithSource(cl.context, 1, &mut source.as_ptr(), null())).unwrap()),
        from_cpp(
            r#"extern "C" Pair swapped(Pair);
            kernel void k(global int *o) { Pair p = {2, 3}, q = swapped(p); o[0] = q.a, o[1] = q.b, o[2] = p.a, o[3] = Box<int>::value; }"#,
        ),
    ];
    for unit in &units {
        ok(cl!(clCompileProgram(unit.handle, 0, null(), null(), 0, null(), null_mut(), None, null_mut())));
    }
    let objects = units.each_ref().map(|unit| reloaded(&cl, unit));
    let handles = objects.each_ref().map(|object| object.handle);
    let linked = create!(clLinkProgram(cl.context, 0, null(), null(), 3, handles.as_ptr(), None, null_mut()));
    assert_eq!(results(&cl, &cl.adopt(linked.unwrap()), 4), [3, 13, 2, 11]);
    assert!(try_build(&units[2]).unwrap_err().contains("undefined reference to 'swapped'"));
}
