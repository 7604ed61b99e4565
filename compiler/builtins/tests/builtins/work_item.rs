use crate::program::{address, build, line, run};
use cranecl_ir::NdRange;

#[test]
fn queries_describe_the_launch_and_are_neutral_beyond_it() {
    let module = build(
        "kernel void test(global ulong *out, uint d) {
            ulong answers[] = { get_global_id(d), get_local_id(d), get_group_id(d), get_global_offset(d),
                get_global_size(d), get_local_size(d), get_enqueued_local_size(d), get_num_groups(d), get_work_dim(),
                get_local_linear_id() };
            for (int i = 0; i < 10; i++)
                out[10 * get_global_linear_id() + i] = answers[i];
        }",
    );
    let range = NdRange { dimensions: 3, offset: [5, 6, 7], global: [4, 9, 10], local: [2, 3, 5] };
    for dimension in 0..5 {
        let mut answers = vec![[u64::MAX; 10]; 360];
        run(&module, range, &[address(&mut answers), dimension as u64]);
        for (linear, found) in (0..).zip(answers) {
            let ids = [linear % 4, linear / 4 % 9, linear / 36];
            let along = |values: [u64; 3], beyond| values.get(dimension).copied().unwrap_or(beyond);
            let (id, offset) = (along(ids, 0), along(range.offset, 0));
            let (global, local) = (along(range.global, 1), along(range.local, 1));
            let in_group = ids[0] % 2 + ids[1] % 3 * 2 + ids[2] % 5 * 6;
            let wanted =
                [id + offset, id % local, id / local, offset, global, local, local, global / local, 3, in_group];
            assert_eq!(found, wanted);
        }
    }
}

#[test]
fn barriers_hold_the_group() {
    for barrier in [
        "barrier(CLK_LOCAL_MEM_FENCE)",
        "work_group_barrier(CLK_LOCAL_MEM_FENCE)",
        "work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device)",
    ] {
        let module = build(&format!(
            "kernel void test(global int *out) {{
                local int shared[4];
                int i = get_local_id(0);
                shared[i] = i + 1;
                {barrier};
                out[i] = shared[3 - i];
            }}"
        ));
        let mut out = [0; 4];
        run(&module, line(4, 4), &[address(&mut out)]);
        assert_eq!(out, [4, 3, 2, 1], "{barrier}");
    }
}
