use super::*;

#[test]
fn a_private_array_is_sorted() {
    check_function(
        "uint f(uint x, uint id) {
            uchar digits[8];
            for (int i = 0; i < 8; i++) {
                int j = i; uchar digit = x >> 4 * i & 15;
                for (; j > 0 && digits[j - 1] > digit; j--) digits[j] = digits[j - 1];
                digits[j] = digit;
            }
            uint r = 0;
            for (int i = 0; i < 8; i++) r = r << 4 | digits[i];
            return r;
        }",
        |x, _| {
            let mut digits = Vec::from_iter((0..8).map(|i| x >> (4 * i) & 15));
            digits.sort();
            digits.iter().fold(0, |r, digit| r << 4 | digit)
        },
    );
}

#[test]
fn private_memory_is_reached_through_other_types() {
    check_function(
        "uint f(uint x, uint id) {
            union { uint words[2]; ushort halves[4]; uchar4 bytes; } u = {{x, id}};
            ((uchar *)&u)[id % 4] = 0;
            return u.words[0] + u.halves[2] + u.bytes.w;
        }",
        |x, id| {
            let cleared = x & !(0xff << (id % 4 * 8));
            cleared.wrapping_add(id + (cleared >> 24))
        },
    );
}

#[test]
fn structs_are_copied_passed_and_returned() {
    check_function(
        "typedef struct { char tag; uint values[3]; ulong2 wide; } Item;
        Item changed(Item item, uint i) { item.values[i] = 9; item.wide.y++; return item; }
        uint f(uint x, uint id) {
            Item a = {-1, {x % 100, 2}, (ulong2)(4, id)}, b = x & 1 ? changed(a, id % 3) : a;
            return a.values[id % 3] * 1000 + b.values[id % 3] * 10 + b.wide.y + b.tag + 1;
        }",
        |x, id| {
            let value = [x % 100, 2, 0][id as usize % 3];
            value * 1000 + id + if x & 1 == 1 { 91 } else { value * 10 }
        },
    );
}

#[test]
fn a_pointer_chosen_by_each_work_item() {
    check_function(
        "uint f(uint x, uint id) { uint a = 1, b = 2, *p = x & 1 ? &a : &b, **q = &p; **q += id; return a << 16 | b; }",
        |x, id| {
            if x & 1 == 1 { (1 + id) << 16 | 2 } else { 1 << 16 | (2 + id) }
        },
    );
}

#[test]
fn constant_tables_and_pointers_to_them() {
    check_function(
        "constant short primes[] = {2, 3, 5, 7, 11}; constant short *constant starts[] = {primes, &primes[2]};
        uint f(uint x, uint id) { return starts[x & 1][id % 3] * 256 + \"abc\"[x % 3]; }",
        |x, id| [2, 3, 5, 7, 11][((x & 1) * 2 + id % 3) as usize] * 256 + u32::from(b'a') + x % 3,
    );
}

#[test]
fn strided_stores_leave_the_gaps_alone() {
    on_every_backend(|cl| {
        for (element, stride) in [("uchar", 2), ("uchar", 3), ("ushort", 4), ("uint", 2), ("uint", 3), ("ulong", 5)] {
            let source = format!(
                "kernel void k(global {element} *p) {{ int i = get_global_id(0) * {stride}; p[i + 1] = ~p[i]; }}"
            );
            let bytes = 1 << ["uchar", "ushort", "uint", "ulong"].iter().position(|name| *name == element).unwrap();
            let mut expected = Vec::from_iter(noise(70 * stride * bytes).iter().map(|&x| x as u8));
            let data = cl.buffer(&expected);
            cl.kernel(&source).run(Range::groups(1, 70), &[&data]);
            for record in expected.chunks_mut(stride * bytes) {
                (0..bytes).for_each(|byte| record[bytes + byte] = !record[byte]);
            }
            assert_eq!(data.read(), expected, "{element} by {stride}");
        }
    });
}

#[test]
fn arguments_may_be_one_buffer() {
    let source =
        "kernel void k(global int *a, global int *b) { int i = get_global_id(0); a[i] = 1; b[i] += 2; a[i] *= b[i]; }";
    on_every_backend(|cl| {
        let data = cl.zeros::<i32>(50);
        cl.kernel(source).run(50, &[&data, &data]);
        assert_eq!(data.read(), [9; 50]);
    });
}

#[test]
fn a_struct_argument_is_each_work_items_own() {
    let source = "typedef struct { int base; int steps[3]; } Plan;
    kernel void k(global int *out, char small, Plan plan, float3 v) {
        int i = get_global_id(0);
        plan.steps[i % 3] += i;
        out[i] = plan.base + plan.steps[0] + small + v.z;
    }";
    on_every_backend(|cl| {
        let out = cl.zeros::<i32>(40);
        cl.kernel(source).run(40, &[&out, &-3i8, &[1000, 200, 0, 0], &[0.0, 0.0, 8.0, 0.0f32]]);
        assert_eq!(out.read(), Vec::from_iter((0..40).map(|i| 1205 + if i % 3 == 0 { i } else { 0 })));
    });
}

#[test]
fn local_objects_are_apart_and_aligned() {
    let source = "kernel void k(global ulong *out, local char *a, local long16 *b) {
        local char c[3]; local double4 d[3];
        int i = get_local_id(0);
        a[i] = 1; b[i] = 20; c[i] = 30; d[i] = 400;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = a[2 - i] + b[2 - i].sf + c[2 - i] + (int)d[2 - i].x + (size_t)b % 128 + (size_t)d % 32;
    }";
    on_every_backend(|cl| {
        let out = cl.zeros::<u64>(12);
        cl.kernel(source).run(Range::groups(4, 3), &[&out, &Local(3), &Local(3 * 128)]);
        assert_eq!(out.read(), [451; 12]);
    });
}

#[test]
fn a_matrix_product() {
    let source = "kernel void k(global const int *a, global const int *b, global int *c, int inner) {
        int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), sum = 0;
        for (int i = 0; i < inner; i++) sum += a[y * inner + i] * b[i * width + x];
        c[y * width + x] = sum;
    }";
    on_every_backend(|cl| {
        let (values, c) = (Vec::from_iter(noise(35 * 11).iter().map(|x| x % 50)), cl.zeros::<u32>(35 * 6));
        cl.kernel(source).run(Range::new(&[35, 6]), &[&cl.buffer(&values), &cl.buffer(&values), &c, &11]);
        let product =
            |index: usize| (0..11).map(|i| values[index / 35 * 11 + i] * values[i * 35 + index % 35]).sum::<u32>();
        assert_eq!(c.read(), Vec::from_iter((0..35 * 6).map(product)));
    });
}
