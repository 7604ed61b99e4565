//! What a module holds: its functions, the description of its kernels, and positions.

use crate::support::*;
use cranecl_clc::Stage;
use cranecl_ir::{Access, AddressSpace, ImageAccess, ImageKind, Linkage, Module, Op, ParamKind};

fn symbols(module: &Module) -> Vec<(&str, Linkage, bool)> {
    let mut symbols = Vec::from_iter(module.functions.values().map(|f| (&*f.name, f.linkage, f.body.is_some())));
    symbols.sort_by_key(|symbol| symbol.0);
    symbols
}

#[test]
fn only_what_can_be_used_is_lowered() {
    let source = "static int unused(void) { return 1; } int exported(void) { return 2; } int elsewhere(int);
                  inline int used(int x) { return elsewhere(twice(x)); }
                  kernel void k(global int *o) { *o = used(1); }";
    let mut expected = vec![
        ("elsewhere", Linkage::External, false),
        ("k", Linkage::External, true),
        ("twice(int)", Linkage::Builtin, false),
        ("used", Linkage::Inline, true),
    ];
    assert_eq!(symbols(&PLAIN.module(source)), expected);
    expected.insert(1, ("exported", Linkage::External, true));
    assert_eq!(symbols(&Build { stage: Stage::Compile, ..PLAIN }.module(source)), expected);
}

#[test]
fn a_prototype_names_a_built_in_only_if_its_types_agree() {
    let callee = |prototype: &str| {
        symbols(&PLAIN.flags(prototype.to_owned() + &kernel("*o = twice(1);"), "already a built-in"))[1].1
    };
    assert_eq!(callee("int twice(int);"), Linkage::Builtin);
    assert_eq!(callee("float twice(int);"), Linkage::External);
}

#[test]
fn kernels_describe_their_parameters() {
    let module = PLAIN.module(
        "typedef struct { char a; long b; } Pair; enum E { A };
         kernel __attribute__((reqd_work_group_size(2 * 4, 1, 1), vec_type_hint(uint4)))
         void k(const global unsigned int *restrict a, constant Pair *b, volatile local float c[], const Pair d,
                float3 e, enum E f, write_only image2d_t g, sampler_t h) {}",
    );
    let info = module.functions.values().next().unwrap().kernel.as_ref().unwrap();
    assert_eq!(info.required_group_size, Some([8, 1, 1]));
    assert_eq!(info.attributes, "reqd_work_group_size(8,1,1) vec_type_hint(uint4)");
    let params =
        info.params.iter().map(|p| (&*p.name, &*p.type_name, p.kind, [p.is_const, p.is_restrict, p.is_volatile]));
    let expected = [
        ("a", "uint*", ParamKind::Pointer(AddressSpace::Global), [true, true, false]),
        ("b", "Pair*", ParamKind::Pointer(AddressSpace::Constant), [true, false, false]),
        ("c", "float*", ParamKind::Pointer(AddressSpace::Local), [false, false, true]),
        ("d", "Pair", ParamKind::Aggregate { bytes: 16, align: 8 }, [false; 3]),
        ("e", "float3", ParamKind::Value { bytes: 16 }, [false; 3]),
        ("f", "enum E", ParamKind::Value { bytes: 4 }, [false; 3]),
        ("g", "image2d_t", ParamKind::Image(ImageKind::Image2d, ImageAccess::WriteOnly), [false; 3]),
        ("h", "sampler_t", ParamKind::Sampler, [false; 3]),
    ];
    assert_eq!(params.collect::<Vec<_>>(), expected);
}

#[test]
fn accesses_keep_their_place_alignment_and_volatility() {
    let headers = &[header("get.h", "#define GET(p) (p)->b\nint get(global struct S *s) {\n  return GET(s); }")];
    let module = Build { headers, ..PLAIN }.module(
        "struct __attribute__((packed)) S { char a; int b; };\n#include \"get.h\"\n\
         kernel void k(volatile global int4 *o, global struct S *s) {\n    o[1].z = get(s); }",
    );
    let instructions = module.functions.values().flat_map(|function| function.body.as_ref().unwrap().values.values());
    let accesses = instructions.filter_map(|instruction| {
        let (Op::Load(access) | Op::Store(access)) = instruction.op else { return None };
        let at = instruction.location.unwrap();
        Some((&*module.files[at.file], at.line.get(), access.align, access.volatile))
    });
    assert_eq!(accesses.collect::<Vec<_>>(), [("test.cl", 4, 4, true), ("get.h", 3, 1, false)]);
}

#[test]
fn a_typedef_can_lower_the_alignment_of_accesses() {
    let module = PLAIN.module(kernel("typedef int4 Loose __attribute__((aligned(4))); ((global Loose *)o)[zero] = 1;"));
    let body = module.functions.values().next().unwrap().body.as_ref().unwrap();
    assert!(body.values.values().any(|instruction| instruction.op == Op::Store(Access::aligned(4))));
}

#[test]
fn unchanged_tables_and_arguments_take_no_private_memory() {
    let module = PLAIN.module(
        "typedef struct { int a[100]; } Big;
         kernel void k(global int *o, Big big) { const int table[] = {1, 2, 3}; *o = big.a[table[*o]]; }",
    );
    assert_eq!(module.functions.values().next().unwrap().body.as_ref().unwrap().slots.len(), 0);
}

#[test]
fn jumps_out_of_a_loop_know_its_continuation() {
    for (jump, marked) in [("break", 1), ("return", 1), ("goto out", 1), ("continue", 0), ("switch (*o) break", 0)] {
        let module = PLAIN.module(kernel(&format!("while (o[1]) {{ if (o[2]) {jump}; ++*o; }} out: return;")));
        let body = module.functions.values().find_map(|function| function.body.as_ref()).unwrap();
        assert_eq!(body.blocks.values().filter(|block| block.continuation.is_some()).count(), marked, "{jump}");
    }
}
