use super::*;

#[test]
fn every_query_in_ranges_of_odd_shapes() {
    let source = "kernel void k(global ulong *out) {
        size_t index = 0;
        for (int d = 2; d >= 0; d--) index = index * get_global_size(d) + get_global_id(d) - get_global_offset(d);
        for (uint d = 0; d < 4; d++)
            vstore8((ulong8)(get_global_id(d), get_local_id(d), get_group_id(d), get_global_size(d), get_local_size(d),
                             get_num_groups(d), get_global_offset(d), get_work_dim()), index * 4 + d, out);
    }";
    on_every_backend(|cl| {
        let kernel = cl.kernel(source);
        let shapes: [[&[usize]; 3]; 6] = [
            [&[1], &[1], &[0]],
            [&[134], &[67], &[5]],
            [&[48], &[24], &[(1 << 31) - 20]],
            [&[40], &[20], &[(1 << 32) - 7]],
            [&[6, 10], &[3, 5], &[1 << 40, 9]],
            [&[4, 6, 15], &[1, 2, 5], &[3, 0, 1]],
        ];
        for [global, local, offset] in shapes {
            let items: usize = global.iter().product();
            let out = cl.zeros::<[usize; 8]>(items * 4);
            kernel.run(Range::new(global).local(local).offset(offset), &[&out]);
            let queries = |item: usize, dimension: usize| {
                let [size, group, start] = [(global, 1), (local, 1), (offset, 0)]
                    .map(|(sizes, unused)| *sizes.get(dimension).unwrap_or(&unused));
                let id = item / global.iter().take(dimension).product::<usize>() % size;
                [id + start, id % group, id / group, size, group, size / group, start, global.len()]
            };
            assert_eq!(
                out.read(),
                Vec::from_iter((0..items * 4).map(|index| queries(index / 4, index % 4))),
                "{global:?}"
            );
        }
    });
}

#[test]
fn each_work_item_runs_once_when_the_driver_chooses_the_groups() {
    let source = "kernel void k(global uint *runs) {
        runs[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0)] += 1;
    }";
    on_every_backend(|cl| {
        let kernel = cl.kernel(source);
        for global in [&[1][..], &[63], &[10007], &[1 << 14], &[1, 97], &[101, 13], &[2, 3, 131]] {
            let items: usize = global.iter().product();
            let runs = cl.zeros::<u32>(items + 64);
            kernel.run(Range::new(global), &[&runs]);
            assert!(runs.read() == [vec![1; items], vec![0; 64]].concat(), "{global:?}");
        }
    });
}

#[test]
fn narrow_ids_wrap_between_neighbours() {
    let source = "kernel void k(global const uint *table, global long *out) {
        size_t id = get_global_id(0);
        out[id - get_global_offset(0)] = (long)(int)id + table[(uchar)id] + table[128 + (char)(id + 120)];
    }";
    on_every_backend(|cl| {
        let (table, out, start) = (noise(256), cl.zeros::<i64>(64), (1 << 31) - 13);
        cl.kernel(source).run(Range::groups(1, 64).offset(&[start]), &[&cl.buffer(&table), &out]);
        let expected =
            |id: usize| i64::from(id as i32) + i64::from(table[id % 256]) + i64::from(table[(id + 248) % 256]);
        assert_eq!(out.read(), Vec::from_iter((start..start + 64).map(expected)));
    });
}

#[test]
fn groups_at_the_edges_of_a_range_are_smaller() {
    let queries = "size_t index = get_global_linear_id();
        for (uint d = 0; d < 3; d++)
            vstore4((uint4)(FIRST, get_local_size(d), get_enqueued_local_size(d), get_num_groups(d)), index * 3 + d, out);";
    on_every_backend(|cl| {
        for knows_group in [false, true] {
            let first = if knows_group { "(uint)(get_group_id(d) * 1000 + get_local_id(d))" } else { "0u" };
            let kernel =
                modern_kernel(cl, &format!("#define FIRST {first}\nkernel void k(global uint *out) {{ {queries} }}"));
            for (global, local) in [([100, 1, 1], [32, 1, 1]), ([5, 1, 1], [64, 1, 1]), ([37, 5, 7], [16, 2, 3])] {
                let items: usize = global.iter().product();
                let out = cl.zeros::<[u32; 4]>(items * 3);
                kernel.run(Range::new(&global).local(&local).offset(&[3, 0, 9]), &[&out]);
                let expected = |index: usize| {
                    let (item, dimension) = (index / 3, index % 3);
                    let (size, step) = (global[dimension], local[dimension]);
                    let id = item / global[..dimension].iter().product::<usize>() % size;
                    let first = if knows_group { id / step * 1000 + id % step } else { 0 };
                    [first, step.min(size - id / step * step), step, size.div_ceil(step)].map(|answer| answer as u32)
                };
                assert_eq!(out.read(), Vec::from_iter((0..items * 3).map(expected)), "{global:?}");
            }
        }
    });
}
