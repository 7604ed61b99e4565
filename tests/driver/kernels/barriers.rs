use super::*;

/// `PASS(v)` gives each work-item its right neighbour's `v`.
const PRELUDE: &str = "
    #define SYNC barrier(CLK_LOCAL_MEM_FENCE)
    #define PASS(v) do { tile[id] = v; SYNC; v = tile[(id + 1) % size]; SYNC; } while (0)
";

/// Runs statements on each work-item's `x`, and checks each group against a twin that is also given its number.
fn check_groups(helpers: &str, statements: &str, twin: impl Fn(&mut Vec<u32>, usize)) {
    let source = format!(
        "{PRELUDE} {helpers}
        kernel void k(global uint *data, local uint *tile) {{
            uint id = get_local_id(0), size = get_local_size(0), group = get_group_id(0), x = data[get_global_id(0)];
            {statements}
            data[get_global_id(0)] = x;
        }}"
    );
    on_every_backend(|cl| {
        let kernel = cl.kernel(&source);
        for size in [64, 23, 1] {
            let input = Vec::from_iter(noise(5 * size).iter().map(|x| x % 1000));
            let data = cl.buffer(&input);
            kernel.run(Range::groups(5, size), &[&data, &Local(4 * size)]);
            for (group, found) in data.read().chunks(size).enumerate() {
                let mut expected = input[group * size..][..size].to_vec();
                twin(&mut expected, group);
                assert_eq!(found, expected, "group {group}, of {size}");
            }
        }
    });
}

fn pass(values: &mut [u32], times: usize) {
    values.rotate_left(times % values.len());
}

fn add(values: &mut [u32], amount: impl Fn(u32) -> u32) {
    values.iter_mut().zip(0..).for_each(|(x, id)| *x += amount(id));
}

#[test]
fn a_tree_reduction() {
    check_groups(
        "",
        "tile[id] = x;
        for (uint step = 32; step; step /= 2) { SYNC; if (id < step && id + step < size) tile[id] += tile[id + step]; }
        SYNC; x = tile[0];",
        |values, _| *values = vec![values.iter().sum(); values.len()],
    );
}

#[test]
fn a_scan() {
    check_groups(
        "",
        "for (uint step = 1; step < size; step *= 2) { tile[id] = x; SYNC; if (id >= step) x += tile[id - step]; SYNC; }",
        |values, _| {
            (1..values.len()).for_each(|id| values[id] += values[id - 1]);
        },
    );
}

#[test]
fn in_branches_that_differ_by_group() {
    check_groups(
        "",
        "if (group & 1) { PASS(x); x += id; } else if (group) { PASS(x); PASS(x); } x += 1;",
        |values, group| {
            pass(values, [0, 1, 2, 1, 2][group]);
            add(values, |id| 1 + id * (group as u32 & 1));
        },
    );
}

#[test]
fn in_nested_loops_with_break_and_continue() {
    check_groups(
        "",
        "for (uint i = 0; i < 4; i++) { if (i == group) continue; for (uint j = 0;; j++) { PASS(x); if (j == i) break; x += id; } }",
        |values, group| {
            for i in (0..4).filter(|&i| i != group) {
                for j in 0..=i {
                    pass(values, 1);
                    add(values, |id| if j == i { 0 } else { id });
                }
            }
        },
    );
}

#[test]
fn in_a_loop_of_gotos_with_two_entries() {
    check_groups(
        "",
        "uint left = group; if (group & 1) goto middle; top: x += id; PASS(x); middle: PASS(x); if (left--) goto top;",
        |values, group| {
            pass(values, group & 1);
            for _ in (group & 1)..=group {
                add(values, |id| id);
                pass(values, 2);
            }
        },
    );
}

#[test]
fn in_a_switch() {
    check_groups(
        "",
        "switch (group) { case 0: PASS(x); case 1: PASS(x); break; case 2: break; default: PASS(x); PASS(x); PASS(x); }",
        |values, group| {
            pass(values, [2, 1, 0, 3, 3][group]);
        },
    );
}

#[test]
fn in_callees() {
    check_groups(
        "__attribute__((noinline)) uint once(local uint *tile, uint id, uint size, uint x) { PASS(x); return x; }
        uint many(local uint *tile, uint id, uint size, uint x, uint n) { if (!n) return x + 5; while (n--) x = once(tile, id, size, x); return x; }",
        "x = many(tile, id, size, x, group); x = once(tile, id, size, x);",
        |values, group| {
            add(values, |_| if group == 0 { 5 } else { 0 });
            pass(values, group + 1);
        },
    );
}

#[test]
fn private_values_of_every_kind_survive() {
    check_groups(
        "",
        "uint table[5]; for (int i = 0; i < 5; i++) table[i] = id * i;
        uint *chosen = table + id % 5; float4 v = (float4)(id, 1, 2, 3); bool odd = id & 1; char small = id; long wide = (long)id << 40;
        PASS(x);
        x += *chosen + (uint)(v.x + v.w) + odd + small + (wide >> 40);",
        |values, _| {
            pass(values, 1);
            add(values, |id| id * (id % 5) + id + 3 + (id & 1) + 2 * id);
        },
    );
}

#[test]
fn a_loop_that_ends_on_a_shared_flag() {
    check_groups(
        "",
        "local int swapped;
        tile[id] = x;
        do {
            SYNC; if (id == 0) swapped = 0; SYNC;
            for (uint parity = 0; parity < 2; parity++) {
                if (id % 2 == parity && id + 1 < size && tile[id] > tile[id + 1]) {
                    uint t = tile[id]; tile[id] = tile[id + 1]; tile[id + 1] = t; atomic_or(&swapped, 1);
                }
                SYNC;
            }
        } while (swapped);
        x = tile[id];",
        |values, _| values.sort(),
    );
}

#[test]
fn work_items_that_have_returned_are_not_waited_for() {
    check_groups("", "if (id > size / 2) return; size = size / 2 + 1; PASS(x); PASS(x);", |values, _| {
        let staying = values.len() / 2 + 1;
        pass(&mut values[..staying], 2);
    });
}

#[test]
fn a_tiled_transpose() {
    let source = "kernel void k(global const uint *in, global uint *out) {
        local uint tile[6][7];
        uint x = get_local_id(0), y = get_local_id(1);
        tile[y][x] = in[get_global_id(1) * get_global_size(0) + get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[(get_group_id(0) * 6 + y) * get_global_size(1) + get_group_id(1) * 6 + x] = tile[x][y];
    }";
    on_every_backend(|cl| {
        let (input, out) = (noise(18 * 12), cl.zeros::<u32>(18 * 12));
        cl.kernel(source).run(Range::new(&[18, 12]).local(&[6, 6]), &[&cl.buffer(&input), &out]);
        assert_eq!(out.read(), Vec::from_iter((0..18 * 12).map(|index| input[index % 12 * 18 + index / 12])));
    });
}
