//! Blocks and pipes. `clang.rs` compares what is refused of them with Clang.

use crate::support::*;
use cranecl_ir::Module;

const CL2_0: Build = Build { options: "-cl-std=CL2.0", ..WITH_LIBRARY };

#[test]
fn log() {
    insta::assert_snapshot!(CL2_0.compile(include_str!("blocks.cl")).log);
}

#[test]
fn an_enqueued_block_is_a_kernel_of_its_captures() {
    let source = "kernel void k(global int *out, queue_t queue, write_only pipe int numbers) {
        char small = 1;
        float3 wide = 2;
        enqueue_kernel(queue, 0, ndrange_1D(1), ^(local void *room) { *out = small + wide.x + get_pipe_max_packets(numbers); }, 4);
    }";
    let is_head =
        |line: &&str| ["kernel ", "    param ", "    enqueued_as "].iter().any(|start| line.starts_with(start));
    let heads = |module: &Module| Vec::from_iter(module.to_string().lines().filter(is_head)).join("\n");
    let module = CL2_0.module(source);
    assert_eq!(heads(&module.to_string().parse().unwrap()), heads(&module));
    insta::assert_snapshot!(heads(&module));
}

#[test]
fn blocks_nest_up_to_a_limit() {
    let nested =
        |depth| format!("kernel void k(global int *o) {{ {} *o = 1; {} }}", "^{".repeat(depth), "}();".repeat(depth));
    CL2_0.module(nested(256));
    CL2_0.refuses(nested(257), "the nesting depth of blocks exceeds the limit of 256");
    CL2_0.refuses("int (^f)(int) = ^(int n) { return 1 + f(n); }; kernel void k() { f(1); }", "no recursion");
}
