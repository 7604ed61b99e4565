use super::*;

#[test]
fn strided_accesses_touch_only_their_own_elements() {
    on_every_backend(|cl| {
        for (ty, bytes) in [("uchar", 1), ("ushort", 2), ("uint", 4)] {
            for stride in [-3i32, -1, 2, 3, 5] {
                let kernel = cl.kernel(&format!(
                    "kernel void k(global const {ty} *in, global {ty} *out) {{
                        int at = (int)get_global_id(0) * {stride} + {first};
                        out[at] = ~in[at];
                    }}",
                    first = (-stride * 199).max(0)
                ));
                let step = stride.unsigned_abs() as usize;
                let input = Vec::from_iter(noise((199 * step + 1) * bytes).into_iter().map(|word| word as u8));
                let out = cl.zeros::<u8>(input.len());
                kernel.run(200, &[&cl.buffer(&input), &out]);
                let expected =
                    input.iter().enumerate().map(|(at, &byte)| if at / bytes % step == 0 { !byte } else { 0 });
                assert_eq!(out.read(), Vec::from_iter(expected), "{ty} by {stride}");
            }
        }
    });
}

#[test]
fn fields_move_together_and_the_last_store_to_each_wins() {
    let source = "kernel void k(global const uint *in, global uint *out) {
        int at = get_global_id(0) * 3;
        uint a = in[at], b = in[at + 1], c = in[at + 2];
        out[at + 1] = a, out[at] = c, out[at + 2] = a + b, out[at + 1] = b ^ c;
    }";
    on_every_backend(|cl| {
        let (input, out) = (noise(3 * 333), cl.zeros::<u32>(3 * 333));
        cl.kernel(source).run(333, &[&cl.buffer(&input), &out]);
        let expected = input.chunks(3).flat_map(|p| [p[2], p[1] ^ p[2], p[0].wrapping_add(p[1])]);
        assert_eq!(out.read(), Vec::from_iter(expected));
    });
}

#[test]
fn a_private_table_is_shared_only_while_nothing_changes_it() {
    let values = Vec::from_iter((0..32).map(|at| (at * 7 - 50).to_string())).join(", ");
    let source = format!(
        "uint f(uint x, uint id) {{
            int fixed[40] = {{{values}}}, changed[32] = {{{values}}};
            if (x & 64) changed[3] = id;
            return fixed[x % 40] * 1000 + changed[x % 4];
        }}"
    );
    check_function(&source, |x, id| {
        let entry = |at: u32| if at < 32 { (at * 7).wrapping_sub(50) } else { 0 };
        entry(x % 40).wrapping_mul(1000).wrapping_add(if x & 67 == 67 { id } else { entry(x % 4) })
    });
}
