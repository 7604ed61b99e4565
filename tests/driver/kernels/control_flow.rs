use super::*;

#[test]
fn nested_branches() {
    check_function(
        "uint f(uint x, uint id) {
            if (x & 1) { if (id % 3 == 0) x += 7; else if (x & 2) return id; else x = ~x; }
            else if (id < 20) x >>= 3;
            return x ^ 5;
        }",
        |x, id| match (x & 1 != 0, id % 3 == 0) {
            (true, true) => x.wrapping_add(7) ^ 5,
            (true, false) if x & 2 != 0 => id,
            (true, false) => !x ^ 5,
            _ => (if id < 20 { x >> 3 } else { x }) ^ 5,
        },
    );
}

#[test]
fn a_loop_whose_length_varies() {
    check_function(
        "uint f(uint x, uint id) { uint n = 0; for (x = x % 1000 + 1; x != 1; n++) x = x & 1 ? 3 * x + 1 : x / 2; return n; }",
        |x, _| {
            let step = |&x: &u32| (x != 1).then(|| if x % 2 == 1 { 3 * x + 1 } else { x / 2 });
            std::iter::successors(Some(x % 1000 + 1), step).count() as u32 - 1
        },
    );
}

#[test]
fn a_uniform_counter_varies_after_a_divergent_exit() {
    check_function(
        "uint f(uint x, uint id) { uint i, last = 99; for (i = 0; i < 32; i++) { if (x >> i & 1) break; last = i * 3; } return i * 1000 + last; }",
        |x, _| x.trailing_zeros() * 1000 + x.trailing_zeros().checked_sub(1).map_or(99, |i| i * 3),
    );
}

#[test]
fn break_continue_and_return_in_nested_loops() {
    check_function(
        "uint f(uint x, uint id) {
            uint sum = 0;
            for (uint i = 0; i < id % 7; i++) {
                if (x >> i & 1) continue;
                uint j = 0;
                do {
                    if (j > i) break;
                    if ((x >> 8 & 31) == i * j) return sum + 1000;
                    sum += i + j;
                } while (++j < 4);
            }
            return sum;
        }",
        |x, id| {
            let mut sum = 0;
            for i in (0..id % 7).filter(|i| x >> i & 1 == 0) {
                for j in 0..=i.min(3) {
                    if x >> 8 & 31 == i * j {
                        return sum + 1000;
                    }
                    sum += i + j;
                }
            }
            sum
        },
    );
}

#[test]
fn a_switch_falls_through() {
    check_function(
        "uint f(uint x, uint id) {
            uint r = 0;
            switch (x % 9) { case 0: r += 1; case 5: r += 10; break; default: r += 100; case 7: r += 1000; break; case 8: return id; }
            return r;
        }",
        |x, id| [11, 1100, 1100, 1100, 1100, 10, 1100, 1000, id][x as usize % 9],
    );
}

#[test]
fn a_loop_with_two_entries() {
    check_function(
        "uint f(uint x, uint id) {
            uint left = id % 5, r = 0;
            if (x & 4) goto second;
        first:  r = r * 3 + 1;
        second: r = r * 2 + 5;
            if (left--) goto first;
            return r;
        }",
        |x, id| (0..id % 5).fold(if x & 4 != 0 { 5 } else { 7 }, |r, _| (r * 3 + 1) * 2 + 5),
    );
}

#[test]
fn short_circuits_skip_their_effects() {
    check_function(
        "uint f(uint x, uint id) { uint n = 0; bool b = (x & 1 && (n += 1, x & 2)) || (n += 10, id & 1); return b ? n++ : (n += 100); }",
        |x, id| {
            let n = (x & 1) + if x & 3 == 3 { 0 } else { 10 };
            if x & 3 == 3 || id & 1 == 1 { n } else { n + 100 }
        },
    );
}

#[test]
fn calls_that_are_not_inlined_respect_inactive_lanes() {
    check_function(
        "__attribute__((noinline)) uint bump(uint *counter, uint by) { while (by--) ++*counter; return *counter * 2; }
        uint f(uint x, uint id) { uint counter = id, r = 0; if (x & 1) r = bump(&counter, x >> 29); return r + counter; }",
        |x, id| if x & 1 == 1 { 3 * (id + (x >> 29)) } else { id },
    );
}

#[test]
fn values_swap_in_a_loop() {
    check_function(
        "uint f(uint x, uint id) { for (uint i = id % 4; i; i--) { uint t = x; x = id; id = t; } return x - 2 * id; }",
        |x, id| {
            if id % 2 == 0 { x.wrapping_sub(2 * id) } else { id.wrapping_sub(x.wrapping_mul(2)) }
        },
    );
}

/// Vector code guesses that such an index does not wrap, and starts the vector again where it does.
#[test]
fn an_effect_happens_once_when_an_index_wraps_in_the_other_arm() {
    let arms = [
        "if (in[id] & 1) counts[id] += 1; else x = in[id % width];",
        "if (~in[id] & 1) x = in[id % width]; else counts[id] += 1;",
        "if (in[id] & 1) { counts[id] += 1; return; } x = in[id % width];",
        "if (~in[id] & 1) { out[id] = in[id % width]; return; } counts[id] += 1;",
        "if (in[id] & 1) atomic_inc(counts + id); else x = in[id - id / width * width];",
    ];
    let (length, width) = (4096, 301);
    let input = noise(length);
    on_every_backend(|cl| {
        for arms in arms {
            let kernel = cl.kernel(&format!(
                "kernel void k(global const uint *in, global uint *counts, global uint *out, uint width) {{
                    uint id = get_global_id(0), x = 0; {arms} out[id] = x;
                }}"
            ));
            let (counts, out) = (cl.buffer(&vec![0u32; length]), cl.buffer(&vec![0u32; length]));
            kernel.run(Range::groups(length / 256, 256), &[&cl.buffer(&input), &counts, &out, &(width as u32)]);
            assert_eq!(counts.read(), Vec::from_iter(input.iter().map(|x| x & 1)), "{arms}");
            let wanted = (0..length).map(|id| if input[id] & 1 == 1 { 0 } else { input[id % width] });
            assert_eq!(out.read(), Vec::from_iter(wanted), "{arms}");
        }
    });
}

#[test]
fn a_vector_that_a_loop_got_last_is_used_after_it() {
    let length = 200;
    let input = noise(4 * (length + 8));
    on_every_backend(|cl| {
        for (read, start, stride) in [("in[i]", "id", 1), ("in[i]", "0", 0), ("fetch(in + i)", "id", 1)] {
            let kernel = cl.kernel(&format!(
                "__attribute__((noinline)) uint4 fetch(global const uint4 *from) {{ return *from; }}
                kernel void k(global const uint4 *in, global uint4 *whole, global uint *part) {{
                    uint id = get_global_id(0), i = {start};
                    uint4 last;
                    do last = {read}; while (++i < {start} + 8 && (last.w + id) % 3);
                    whole[id] = last;
                    part[id] = last.y;
                }}"
            ));
            let (whole, part) = (cl.buffer(&vec![0u32; 4 * length]), cl.buffer(&vec![0u32; length]));
            kernel.run(Range::groups(2, length / 2), &[&cl.buffer(&input), &whole, &part]);
            let wanted = (0..length).map(|id| {
                let tried = &input.as_chunks::<4>().0[id * stride..][..8];
                *tried.iter().find(|last| last[3].wrapping_add(id as u32).is_multiple_of(3)).unwrap_or(&tried[7])
            });
            assert_eq!(whole.read(), Vec::from_iter(wanted.clone().flatten()), "{read} from {start}");
            assert_eq!(part.read(), Vec::from_iter(wanted.map(|last| last[1])), "{read} from {start}");
        }
    });
}
