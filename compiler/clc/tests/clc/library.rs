//! Library mode, and programs that call what it declares.

use crate::support::*;
use cranecl_ir::Linkage;

const LIBRARY: &str = "
#define LANEWISE __attribute__((lanewise))
static int limit(void) { return 255; }
LANEWISE uchar convert_uchar_sat(int x) { return __ir_min(__ir_max(x, 0), limit()); }
LANEWISE float scale(float x, float by) { return __ir_mul(x, by); }
float2 scale(float2 x, float2 by) { return 7; }
int2 load2(const global int *p) { return __ir_load(p, 2); }
uint add(volatile global uint *p, uint v) { return __ir_atomic_add(p, v, memory_order_relaxed, memory_scope_device); }
int __hidden(void) { return __ir_local_size(0); }
";

#[test]
fn programs_call_the_library_through_its_table() {
    let library = Build { compiler: cranecl_clc::compile_library, declarations: Some(""), ..PLAIN }.compile(LIBRARY);
    let expected = "add(global volatile uint*,uint)\tuint\nconvert_uchar_sat(int)\tuchar\tlanewise\n\
                    load2(global const int*)\tint2\nscale(float,float)\tfloat\tlanewise\n\
                    scale(float2,float2)\tfloat2\n";
    assert_eq!((&*library.log, &*library.declarations), ("", expected));

    let program = Build { declarations: Some(expected), ..PLAIN }.module(kernel(
        "uchar4 bytes = convert_uchar4_sat((int4)(-5, 300, 9, 0));
         o[0] = bytes.x; o[1] = bytes.y; o[2] = bytes.z;
         o[3] = scale((float3)(1, 2, 3), 2).z; o[4] = scale((float2)(1, 2), 2).y;
         o[5] = add((global uint *)o + 2, 1) + load2(o + 1).y;",
    ));
    let mut modules = vec![program, library.module.unwrap()];
    for function in modules.iter_mut().flat_map(|module| module.functions.values_mut()) {
        if function.linkage == Linkage::Builtin {
            function.linkage = Linkage::External;
        }
    }
    assert_eq!(run(&cranecl_ir::link(modules).unwrap())[..6], [0, 255, 10, 6, 7, 19]);
}

#[test]
fn programs_cannot_call_primitives() {
    PLAIN.refuses(kernel("*o = __ir_clz(zero);"), "undeclared function '__ir_clz'");
}
