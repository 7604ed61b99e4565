use super::*;

#[test]
fn collectives_follow_one_another_in_groups_of_two_sizes() {
    let source = "kernel void k(global uint *data, global ulong *sums) {
        size_t id = get_global_id(0);
        uint x = data[id];
        for (int round = 0; round < 2; round++)
            x = work_group_scan_exclusive_add(x) ^ work_group_broadcast(x, get_local_size(0) - 1);
        sums[id] = work_group_reduce_add((ulong)x) + work_group_any(x == 7) + work_group_all(id < 100);
        data[id] = work_group_scan_inclusive_max(x);
    }";
    on_every_backend(|cl| {
        let input = noise(150);
        let (data, sums) = (cl.buffer(&input), cl.zeros::<u64>(150));
        modern_kernel(cl, source).run(Range::new(&[150]).local(&[64]), &[&data, &sums]);
        let round = |all: &[u32]| {
            let before = |end: usize| all[..end].iter().fold(0, |sum: u32, &x| sum.wrapping_add(x));
            Vec::from_iter((0..all.len()).map(|id| before(id) ^ all[all.len() - 1]))
        };
        let groups = Vec::from_iter(input.chunks(64).map(|group| round(&round(group))));
        let total = |(number, all): (usize, &Vec<u32>)| {
            vec![all.iter().map(|&x| u64::from(x)).sum::<u64>() + u64::from(number == 0); all.len()]
        };
        assert_eq!(sums.read(), Vec::from_iter(groups.iter().enumerate().flat_map(total)));
        let running = groups.iter().flat_map(|all| (0..all.len()).map(|id| *all[..=id].iter().max().unwrap()));
        assert_eq!(data.read(), Vec::from_iter(running));
    });
}
