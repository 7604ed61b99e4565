use super::*;

/// Checks `uint f(uint x, uint lane)` against a twin that gets a whole sub-group's values, in sub-groups that fill rows,
/// span them, or are cut short.
fn check_sub_groups(sizes: &[usize], source: &str, twin: impl Fn(&[u32], usize, usize) -> u32) {
    on_every_backend(|cl| {
        for &size in sizes {
            let kernel = modern_kernel(
                cl,
                &format!(
                    "{source}
                    kernel __attribute__((intel_reqd_sub_group_size({size}))) void k(global uint *data) {{
                        size_t index = get_group_id(0) * get_local_size(0) * get_local_size(1) + get_local_linear_id();
                        data[index] = f(data[index], get_sub_group_local_id());
                    }}"
                ),
            );
            for [width, height] in [[64, 2], [6, 13]] {
                let input = noise(2 * width * height);
                let data = cl.buffer(&input);
                kernel.run(Range::new(&[2 * width, height]).local(&[width, height]), &[&data]);
                let sub_groups = input.chunks(width * height).flat_map(|group| group.chunks(size));
                let twin = &twin;
                let expected = sub_groups.flat_map(|all| (0..all.len()).map(move |lane| twin(all, lane, size)));
                assert_eq!(data.read(), Vec::from_iter(expected), "{size} lanes in groups of {width} by {height}");
            }
        }
    });
}

fn sum<'a>(values: impl IntoIterator<Item = &'a u32>) -> u32 {
    values.into_iter().fold(0, |sum, &value| sum.wrapping_add(value))
}

#[test]
fn reductions_scans_and_shuffles_at_each_size() {
    let source = "uint f(uint x, uint lane) {
        uint count = get_sub_group_size();
        return sub_group_reduce_add(x) ^ sub_group_scan_exclusive_add(x) ^ sub_group_scan_inclusive_min(x)
             ^ sub_group_shuffle(x, x % count) ^ sub_group_broadcast(x, count - 1) ^ sub_group_clustered_reduce_max(x, 2)
             ^ sub_group_ballot_bit_count(sub_group_ballot(x & 1));
    }";
    check_sub_groups(&[4, 16, 64], source, |all, lane, _| {
        let (least, pair) = (all[..=lane].iter().min().unwrap(), all[lane].max(all[lane ^ 1]));
        let odd = all.iter().filter(|&&x| x % 2 == 1).count() as u32;
        sum(all) ^ sum(&all[..lane]) ^ least ^ all[all[lane] as usize % all.len()] ^ all[all.len() - 1] ^ pair ^ odd
    });
}

#[test]
fn lanes_meet_only_those_that_came_the_same_way() {
    let source = "uint f(uint x, uint lane) {
        for (uint round = 0; ; round++) {
            if (round == x % 3) { x = sub_group_non_uniform_reduce_add(x); break; }
        }
        return x + sub_group_non_uniform_reduce_add(1u);
    }";
    check_sub_groups(&[8, 32], source, |all, lane, _| {
        sum(all.iter().filter(|&&x| x % 3 == all[lane] % 3)).wrapping_add(all.len() as u32)
    });
}

#[test]
fn lanes_meet_again_in_a_loop_with_a_barrier_that_they_skip() {
    let source = "uint f(uint x, uint lane) {
        uint met = 0;
        for (uint round = 0; round < get_local_size(0); round++) {
            met += sub_group_non_uniform_reduce_add(round);
            if (round % 4 == 0) barrier(CLK_LOCAL_MEM_FENCE);
            else if ((x >> round & 1) == 0) continue;
            if (x & 256) continue;
            met += 1 << 16;
        }
        return (met & 0xffff) / get_sub_group_size() * 2 / get_local_size(0) / (get_local_size(0) - 1) + x;
    }";
    check_sub_groups(&[16], source, |all, lane, _| all[lane].wrapping_add(1));
}

#[test]
fn a_loop_with_two_ways_in_still_runs() {
    let source = "uint f(uint x, uint lane) {
        uint steps = 0;
        if (x & 1) goto middle;
        do { steps++; middle: steps += 2; } while (steps < 8);
        return sub_group_reduce_add(steps);
    }";
    check_sub_groups(&[16], source, |all, _, _| all.iter().map(|x| 9 - x % 2).sum());
}

#[test]
fn lanes_meet_in_each_round_of_a_loop_with_two_ways_in() {
    let source = "uint f(uint x, uint lane) {
        uint rounds = 0, total = 0;
        if (get_global_size(0) > 1) goto middle;
        do {
            total += sub_group_reduce_add(x);
            middle: for (uint i = 0; i < lane % 3; i++) total += sub_group_non_uniform_reduce_max(i);
        } while (++rounds < 3);
        return total;
    }";
    check_sub_groups(&[16], source, |all, lane, _| sum(all).wrapping_mul(2).wrapping_add(3 * u32::from(lane % 3 == 2)));
}

#[test]
fn floats_keep_their_order_and_skip_nans() {
    let source = "uint f(uint x, uint lane) {
        float value = lane == 1 ? NAN : (float)(char)x;
        half lowest = sub_group_reduce_min((half)value);
        return (int)lowest * 1000 + (int)fmax(sub_group_scan_exclusive_max((double)value), -500.0);
    }";
    check_sub_groups(&[16], source, |all, lane, _| {
        let numbers = |end: usize| (0..end).filter(|&lane| lane != 1).map(|lane| i32::from(all[lane] as i8));
        (numbers(all.len()).min().unwrap() * 1000 + numbers(lane).max().unwrap_or(-500)) as u32
    });
}

#[test]
fn a_sub_group_barrier_passes_data_through_local_memory() {
    let source = "kernel void k(global uint *data) {
        local uint shared[64];
        size_t id = get_local_id(0);
        shared[id] = data[id];
        for (int round = 0; round < 3; round++) {
            sub_group_barrier(CLK_LOCAL_MEM_FENCE);
            uint next = shared[id ^ 5];
            sub_group_barrier(CLK_LOCAL_MEM_FENCE);
            shared[id] = next + id;
        }
        data[id] = shared[id];
    }";
    on_every_backend(|cl| {
        let data = cl.buffer(&Vec::from_iter(100..164u32));
        modern_kernel(cl, source).run(Range::groups(1, 64), &[&data]);
        assert_eq!(data.read(), Vec::from_iter((0..64).map(|id| 100 + 2 * (id ^ 5) + 2 * id)));
    });
}

#[test]
fn intel_blocks_and_shuffles_across_two_values() {
    let source = "kernel __attribute__((intel_reqd_sub_group_size(8))) void k(global uint *data) {
        global uint *own = data + get_sub_group_id() * 32;
        uint4 block = intel_sub_group_block_read4(own);
        uint2 down = intel_sub_group_shuffle_down(block.xz, block.yw, 3u);
        uint2 up = intel_sub_group_shuffle_up(block.xz, block.yw, 2u);
        intel_sub_group_block_write4(own, (uint4)(down, up));
    }";
    on_every_backend(|cl| {
        let data = cl.buffer(&Vec::from_iter(0..64u32));
        modern_kernel(cl, source).run(Range::groups(1, 16), &[&data]);
        let expected = |at: u32| at / 32 * 32 + [3, 19, 6, 22][at as usize / 8 % 4] + at % 8;
        assert_eq!(data.read(), Vec::from_iter((0..64).map(expected)));
    });
}

#[test]
fn each_short_row_of_a_required_group_is_a_sub_group() {
    on_every_backend(|cl| {
        for (shape, size) in [([8, 4], 8), ([4, 8], 4), ([2, 16], 16), ([32, 1], 16)] {
            let source = format!(
                "kernel __attribute__((reqd_work_group_size({}, {}, 1))) void k(global uint *data) {{
                    uint id = get_local_linear_id();
                    data[id] = intel_sub_group_shuffle(id, 1) + 100 * get_max_sub_group_size();
                }}",
                shape[0], shape[1]
            );
            let data = cl.buffer(&[0u32; 32]);
            modern_kernel(cl, &source).run(Range::new(&shape).local(&shape), &[&data]);
            assert_eq!(data.read(), Vec::from_iter((0..32).map(|id| id / size * size + 1 + 100 * size)));
        }
    });
}
