use super::*;

#[test]
fn every_global_operation() {
    let source = "kernel void k(global const uint *in, global uint *u, global int *s, global ulong *wide) {
        uint x = in[get_global_id(0)];
        atomic_add(u, x); atomic_sub(u + 1, x); atomic_xor(u + 2, x); atomic_min(u + 3, x); atomic_max(u + 4, x);
        atomic_and(u + 5, x | 0xff00); atomic_or(u + 6, x & 0xff00);
        if (x & 1) atomic_inc(u + 7); else atomic_dec(u + 8);
        atomic_min(s, (int)x); atomic_max(s + 1, (int)x);
        atom_add(wide, (ulong)x);
    }";
    on_every_backend(|cl| {
        let input = noise(3001);
        let (u, s, wide) = (cl.buffer(&[0, 0, 0, !0, 0, !0, 0, 0, 0u32]), cl.zeros::<i32>(2), cl.zeros::<u64>(1));
        cl.kernel(source).run(input.len(), &[&cl.buffer(&input), &u, &s, &wide]);
        let fold = |combine: fn(u32, u32) -> u32| input.iter().copied().reduce(combine).unwrap();
        let (sum, odd) = (fold(u32::wrapping_add), input.iter().map(|x| x & 1).sum::<u32>());
        let (least, greatest) = (fold(u32::min), fold(u32::max));
        assert_eq!(
            u.read(),
            [sum, sum.wrapping_neg(), fold(|a, b| a ^ b), least, greatest, 0xff00, 0xff00, odd, odd.wrapping_sub(3001)]
        );
        let signed = input.iter().map(|x| x.cast_signed());
        assert_eq!(s.read(), [signed.clone().min().unwrap(), signed.max().unwrap()]);
        assert_eq!(wide.read(), [input.iter().map(|&x| u64::from(x)).sum::<u64>()]);
    });
}

#[test]
fn a_histogram_in_local_memory() {
    let source = "kernel void k(global const uint *in, global uint *total) {
        local uint bins[7];
        uint id = get_local_id(0);
        if (id < 7) bins[id] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_inc(bins + in[get_global_id(0)] % 7);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < 7) atomic_add(total + id, bins[id]);
    }";
    on_every_backend(|cl| {
        let (input, total) = (noise(40 * 50), cl.zeros::<u32>(7));
        cl.kernel(source).run(Range::groups(40, 50), &[&cl.buffer(&input), &total]);
        assert_eq!(
            total.read(),
            Vec::from_iter((0..7).map(|bin| input.iter().filter(|&x| x % 7 == bin).count() as u32))
        );
    });
}

#[test]
fn each_work_item_draws_its_own_ticket() {
    let source = "kernel void k(global uint *next, global uint *drawn) { if (get_global_id(0) % 3) drawn[atomic_inc(next)] += 1; }";
    on_every_backend(|cl| {
        let drawn = cl.zeros::<u32>(3000);
        cl.kernel(source).run(3000, &[&cl.zeros::<u32>(1), &drawn]);
        assert_eq!(drawn.read(), [vec![1; 2000], vec![0; 1000]].concat());
    });
}

#[test]
fn each_work_item_counts_once_in_groups_of_any_shape() {
    let source = "kernel void k(global uint *counts) {
        atomic_inc(counts + 1 + (get_global_id(2) * 33 + get_global_id(1)) * 67 + get_global_id(0));
        atomic_add(counts, 2);
    }";
    on_every_backend(|cl| {
        let kernel = cl.kernel(source);
        for local in [[1, 1, 1], [67, 1, 1], [1, 33, 1], [1, 3, 5]] {
            let (items, counts) = (67 * 33 * 5, cl.zeros::<u32>(1 + 67 * 33 * 5));
            kernel.run(Range::new(&[67, 33, 5]).local(&local), &[&counts]);
            assert_eq!(counts.read(), [vec![2 * items], vec![1; items as usize]].concat(), "{local:?}");
        }
    });
}

#[test]
fn a_compare_and_swap_loop_adds_floats() {
    let source = "kernel void k(volatile global uint *sum) {
        uint seen;
        do seen = *sum; while (atomic_cmpxchg(sum, seen, as_uint(as_float(seen) + 0.5f)) != seen);
    }";
    on_every_backend(|cl| {
        let sum = cl.zeros::<f32>(1);
        cl.kernel(source).run(4096, &[&sum]);
        assert_eq!(sum.read(), [2048.0]);
    });
}

#[test]
fn a_spin_lock_lets_every_work_item_through() {
    let source = "kernel void k(global int *lock, volatile global int *count) {
        while (atomic_cmpxchg(lock, 0, 1)) {}
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        *count += 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(lock, 0);
    }";
    on_every_backend(|cl| {
        let count = cl.zeros::<i32>(1);
        cl.kernel(source).run(Range::groups(8, 32), &[&cl.zeros::<i32>(1), &count]);
        assert_eq!(count.read(), [256]);
    });
}

#[test]
fn a_group_may_wait_for_an_earlier_one() {
    let source = "kernel void k(volatile global uint *totals) {
        uint group = get_group_id(0), before = 1;
        if (get_local_id(0) == 0) {
            if (group) while (!(before = totals[group - 1])) {}
            atomic_xchg(totals + group, before + group);
        }
    }";
    on_every_backend(|cl| {
        let totals = cl.zeros::<u32>(200);
        cl.kernel(source).run(Range::groups(200, 16), &[&totals]);
        assert_eq!(totals.read(), Vec::from_iter((0..200).map(|group| 1 + group * (group + 1) / 2)));
    });
}

#[test]
fn floats_lose_no_update() {
    // All sums are small and whole, so their order doesn't show.
    let source = "kernel void k(global const uint *in, global atomic_float *narrow, global atomic_double *wide) {
        local atomic_float share;
        float x = in[get_global_id(0)] % 100;
        if (get_local_id(0) == 0) atomic_init(&share, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_fetch_add_explicit(&share, x, memory_order_relaxed, memory_scope_work_group);
        atomic_fetch_add(narrow, x);
        atomic_fetch_sub(wide, x);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) atomic_fetch_add(narrow + 1, atomic_load(&share));
        atomic_fetch_max(narrow + 2, x);
        atomic_fetch_min(wide + 1, -x);
    }";
    on_every_backend(|cl| {
        let (input, narrow, wide) = (noise(200 * 50), cl.zeros::<f32>(3), cl.zeros::<f64>(2));
        let program = cl.build(source, "-cl-std=CL3.0").unwrap();
        program.kernel("k").run(Range::groups(200, 50), &[&cl.buffer(&input), &narrow, &wide]);
        let sum = input.iter().map(|x| x % 100).sum::<u32>() as f32;
        assert_eq!(narrow.read(), [sum, sum, 99.0]);
        assert_eq!(wide.read(), [f64::from(-sum), -99.0]);
    });
}

#[test]
fn halves_keep_their_neighbours_and_a_nans_payload() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global atomic_half *sums, global half *nan) {
        atomic_fetch_add(sums + get_global_id(0) % 3, 1);
        atomic_fetch_add(sums + 3, *nan);
    }";
    on_every_backend(|cl| {
        let (sums, nan) = (cl.buffer(&[0, 0, 0xfd55, 0u16]), cl.buffer(&[0x7fffu16]));
        cl.build(source, "-cl-std=CL3.0").unwrap().kernel("k").run(3 * 2048, &[&sums, &nan]);
        // The bits of 2,048, up to which halves count.
        assert_eq!(sums.read(), [0x6800, 0x6800, 0xff55, 0x7fff]);
    });
}

#[test]
fn loops_of_compare_and_exchange_do_what_they_say() {
    // Each runs 96 times, on a float that starts as 0.
    let loops = [
        ("do old = *p; while (EXCHANGE(old, old + x) != as_uint(old));", 288.0),
        ("do old = *p; while (EXCHANGE(old, old - x) != as_uint(old));", -288.0),
        ("do old = *p; while (EXCHANGE(old, x - old) != as_uint(old));", 0.0),
        ("uint seen = 7; do old = as_float(seen); while ((seen = EXCHANGE(old, x + old)) != as_uint(old));", 288.0),
        ("do old = *p; while (EXCHANGE(old, old + x) != as_uint(old)); atomic_max(cells + 1, as_uint(old));", 288.0),
        ("do old = *p; while (EXCHANGE(old, old + (old < 30 ? x : 0)) != as_uint(old));", 30.0),
    ];
    on_every_backend(|cl| {
        for (statements, total) in loops {
            let kernel = cl.kernel(&format!(
                "#define EXCHANGE(old, new) atomic_cmpxchg(cells, as_uint(old), as_uint(new))
                kernel void k(volatile global uint *cells, float x) {{
                    volatile global float *p = (volatile global float *)cells;
                    float old;
                    {statements}
                }}"
            ));
            let cells = cl.zeros::<f32>(2);
            kernel.run(96, &[&cells, &3f32]);
            assert_eq!(cells.read(), [total, if statements.contains("max") { 285.0 } else { 0.0 }], "{statements}");
        }
    });
}
