use super::*;

#[test]
fn each_work_item_reads_its_own_chunk_whatever_its_length() {
    on_every_backend(|cl| {
        let plain = "for (i = start; i < end; i++) STEP";
        let turned = "if (start < end) do STEP while (++i != end);";
        for (ty, bytes, counter, form) in [
            ("uchar", 1, "int", plain),
            ("ushort", 2, "size_t", plain),
            ("uint", 4, "int", turned),
            ("ulong", 8, "uint", turned),
        ] {
            let kernel = cl.kernel(&format!(
                "#define STEP hash = hash * 31 + (uint)in[i];
                kernel void k(global const {ty} *in, global uint *out, int length, int total) {{
                    {counter} start = get_global_id(0) * length, i = start, end = min((int)start + length, total);
                    uint hash = 0;
                    {form}
                    out[get_global_id(0)] = hash;
                }}"
            ));
            for length in [3, 16, 17, 37] {
                let total = 98 * length + 2;
                let input = Vec::from_iter(noise(total * bytes).into_iter().map(|word| word as u8));
                let out = cl.buffer(&[1u32; 100]);
                kernel.run(100, &[&cl.buffer(&input), &out, &(length as i32), &(total as i32)]);
                let low_word = |element: &[u8]| element.iter().rfold(0u32, |word, &byte| word << 8 | u32::from(byte));
                let hash = |chunk: &[u8]| {
                    chunk.chunks(bytes).fold(0u32, |hash, each| hash.wrapping_mul(31).wrapping_add(low_word(each)))
                };
                let expected = Vec::from_iter(input.chunks(length * bytes).map(hash).chain([0]));
                assert_eq!(out.read(), expected, "{length} of {ty}");
            }
        }
    });
}

#[test]
fn neighbouring_fields_are_gathered_for_the_active_work_items_only() {
    on_every_backend(|cl| {
        for (ty, bytes) in [("uchar", 1), ("ushort", 2), ("uint", 4), ("ulong", 8)] {
            for fields in [&[0, 1][..], &[2, 0, 1], &[0, 2, 4, 5], &[0, 1, 2, 3, 4, 5, 6, 7, 8], &[0, 1, 7, 8]] {
                let sum: String = fields.iter().map(|field| format!(" + {} * (uint)p[{field}]", field + 2)).collect();
                let kernel = cl.kernel(&format!(
                    "kernel void k(global const {ty} *in, global uint *picks) {{
                        uint pick = picks[get_global_id(0)];
                        global const {ty} *p = in + pick;
                        if (pick < 200) picks[get_global_id(0)] = 0{sum};
                    }}"
                ));
                let input = Vec::from_iter(noise(209 * bytes).into_iter().map(|word| word as u8));
                let picks =
                    Vec::from_iter(noise(150).into_iter().map(|pick| if pick % 3 == 0 { pick } else { pick % 200 }));
                let out = cl.buffer(&picks);
                kernel.run(150, &[&cl.buffer(&input), &out]);
                let element = |at: u32| {
                    input[at as usize * bytes..][..bytes].iter().rfold(0u32, |word, &byte| word << 8 | u32::from(byte))
                };
                let sum = |pick: u32| {
                    fields
                        .iter()
                        .fold(0u32, |sum, field| sum.wrapping_add(element(pick + field).wrapping_mul(field + 2)))
                };
                let expected = picks.iter().map(|&pick| if pick < 200 { sum(pick) } else { pick });
                assert_eq!(out.read(), Vec::from_iter(expected), "{fields:?} of {ty}");
            }
        }
    });
}

#[test]
fn arithmetic_on_whole_vectors_keeps_each_component_in_its_place() {
    on_every_backend(|cl| {
        for lanes in [2, 4, 8, 16] {
            let kernel = cl.kernel(&format!(
                "kernel void k(global const uint{lanes} *in, global uint{lanes} *out) {{
                    uint id = get_global_id(0);
                    uint{lanes} a = in[id], b = in[id + 1], c = in[id * id % 70];
                    out[id] = (a < b ? a + in[3] : b ^ c) + id;
                }}"
            ));
            let (input, out) = (noise(71 * lanes), cl.zeros::<u32>(70 * lanes));
            kernel.run(70, &[&cl.buffer(&input), &out]);
            let expected = (0..70 * lanes).map(|at| {
                let (id, of) = (at / lanes, |vector: usize| input[vector * lanes + at % lanes]);
                let chosen =
                    if of(id) < of(id + 1) { of(id).wrapping_add(of(3)) } else { of(id + 1) ^ of(id * id % 70) };
                chosen.wrapping_add(id as u32)
            });
            assert_eq!(out.read(), Vec::from_iter(expected), "{lanes} lanes");
        }
    });
}

#[test]
fn each_work_item_indexes_its_own_small_array() {
    let source = "kernel void k(global uint *data) {
        uint counts[8] = {0}, bits = data[get_global_id(0)];
        for (uint rest = bits; rest > 7; rest >>= 3) counts[rest & 7] += rest;
        data[get_global_id(0)] = counts[bits >> 29];
    }";
    on_every_backend(|cl| {
        let (input, data) = (noise(99), cl.buffer(&noise(99)));
        cl.kernel(source).run(99, &[&data]);
        let count = |bits: &u32| {
            let rests = (0..11).map(|step| bits >> (3 * step)).filter(|&rest| rest > 7 && rest & 7 == bits >> 29);
            rests.fold(0, u32::wrapping_add)
        };
        assert_eq!(data.read(), Vec::from_iter(input.iter().map(count)));
    });
}

#[test]
fn an_element_is_not_read_again_after_a_store() {
    let source = "kernel __attribute__((intel_reqd_sub_group_size(8))) void k(global uint *data) {
        uint own = data[get_global_id(0)], before = sub_group_broadcast(own, 2);
        data[get_global_id(0)] = 0;
        data[get_global_id(0)] += 100 * before + sub_group_broadcast(own, 5);
    }";
    on_every_backend(|cl| {
        let data = cl.buffer(&Vec::from_iter(0..16u32));
        modern_kernel(cl, source).run(Range::groups(1, 16), &[&data]);
        assert_eq!(data.read(), [[205; 8], [1013; 8]].concat());
    });
}
