use super::*;

#[test]
fn a_generic_pointer_chosen_at_run_time_aliases_and_knows_its_space() {
    let source = "global uint counted = 5;
    __attribute__((noinline)) uint space_of(uint *p) {
        return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0);
    }
    kernel void k(global uint *data, local uint *given) {
        size_t id = get_global_id(0), own = get_local_id(0);
        local uint shared[32];
        uint mine[2] = {0, 0}, choice = data[id] % 4;
        uint *places[] = {data + id, given + own, shared + own, mine + id % 2};
        uint *p = places[choice];
        data[id] = given[own] = shared[own] = 0;
        uint before = *p;
        data[id] += 1, given[own] += 1, shared[own] += 1, mine[id % 2] += 1;
        *p += 10 + before;
        uint end = space_of(choice < 3 ? (uint *)&counted : shared + 32);
        data[id] = data[id] + given[own] + shared[own] + mine[id % 2] + 100 * space_of(p) + 1000 * end;
    }";
    on_every_backend(|cl| {
        let input = noise(64);
        let data = cl.buffer(&input);
        modern_kernel(cl, source).run(Range::groups(2, 32), &[&data, &Local(128)]);
        assert_eq!(data.read(), Vec::from_iter(input.iter().map(|&x| [1114, 1214, 1214, 2414][x as usize % 4])));
    });
}

#[test]
fn each_program_keeps_its_own_variables_between_launches() {
    let source = "global int total = 40; global int *global where = &total;
        kernel void k(global int *out) { static global int runs; *where += 1; out[0] = total * 10 + ++runs; }";
    on_every_backend(|cl| {
        let (kernels, out) = ([(); 2].map(|()| modern_kernel(cl, source)), cl.zeros::<i32>(1));
        for (kernel, expected) in [(0, 411), (0, 422), (1, 411)] {
            kernels[kernel].run(1, &[&out]);
            assert_eq!(out.read(), [expected]);
        }
    });
}
