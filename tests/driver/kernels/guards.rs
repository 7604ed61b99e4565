//! A work-item that a condition excludes must touch nothing: here its address would be unmapped.

use super::*;

/// Whole pages of words, between pages that fault. They stay until the process ends.
fn fenced_words() -> &'static mut [u32] {
    let page = region::page::size();
    let pages = Box::leak(Box::new(region::alloc(9 * page, region::Protection::READ_WRITE).unwrap()));
    // SAFETY: the pages are new, and only the accessible one is handed out.
    unsafe {
        region::protect(pages.as_ptr::<u8>(), 9 * page, region::Protection::NONE).unwrap();
        let middle = pages.as_mut_ptr::<u32>().byte_add(4 * page);
        region::protect(middle, page, region::Protection::READ_WRITE).unwrap();
        std::slice::from_raw_parts_mut(middle, page / 4)
    }
}

/// Runs a statement over more work-items than the `n` words of `in` and `out`. The twin gives each word of `out`,
/// or nothing for one that stays zero.
fn check_guarded(statement: &str, twin: impl Fn(&[u32], usize) -> Option<u32>) {
    let source = format!(
        "kernel void k(global const uint *in, global uint *out, uint n, global uint *null) {{ uint id = get_global_id(0); {statement} }}"
    );
    on_every_backend(|cl| {
        let kernel = cl.kernel(&source);
        for size in [64, 45] {
            let (input, output) = (fenced_words(), fenced_words());
            let values = noise(input.len());
            input.copy_from_slice(&values);
            let (input, output, n) = (cl.buffer_over(input), cl.buffer_over(output), values.len());
            kernel.run(Range::groups(n / size + 2, size), &[&input, &output, &(n as u32), &0usize]);
            assert_eq!(output.read(), Vec::from_iter((0..n).map(|id| twin(&values, id).unwrap_or(0))));
        }
    });
}

#[test]
fn past_the_end() {
    check_guarded("if (id + 3 >= n) return; out[id + 3] = in[id + 3];", |input, id| (id >= 3).then(|| input[id]));
}

#[test]
fn before_the_start_with_an_unsigned_index() {
    check_guarded("if (id > 0 && id <= n) out[id - 1] = in[id - 1] ^ 1;", |input, id| Some(input[id] ^ 1));
}

#[test]
fn neighbours_in_conditional_expressions() {
    check_guarded(
        "int i = id; if (i < n) out[i] = (i >= 2 ? in[i - 2] : 0) ^ (i + 1 < n ? in[i + 1] : 0);",
        |input, id| Some(id.checked_sub(2).map_or(0, |left| input[left]) ^ input.get(id + 1).unwrap_or(&0)),
    );
}

#[test]
fn backwards() {
    check_guarded("int i = n - 2 - id; if (i >= 0) out[i] = in[n - 1 - i];", |input, id| {
        (id + 1 < input.len()).then(|| input[input.len() - 1 - id])
    });
}

#[test]
fn strides_that_end_at_the_last_word() {
    check_guarded(
        "if (id < n / 4) { uint last = (n - 1) % 3; out[4 * id + 3] = in[n - 1 - 3 * (n / 4 - 1) + 3 * id] + last; }",
        |input, id| {
            let n = input.len();
            (id % 4 == 3).then(|| input[n - 1 - 3 * (n / 4 - 1) + 3 * (id / 4)].wrapping_add((n as u32 - 1) % 3))
        },
    );
}

#[test]
fn three_lanes_at_the_end() {
    check_guarded("if (id < n / 3) vstore3(vload3(id, in + n % 3).zyx, id, out + n % 3);", |input, id| {
        let place = id.checked_sub(input.len() % 3)? % 3;
        Some(input[id - place + (2 - place)])
    });
}

#[test]
fn a_gather_whose_wild_indices_are_excluded() {
    check_guarded("if (id < n) { uint i = in[id] % (2 * n); if (i < n) out[id] = in[i]; }", |input, id| {
        input.get(input[id] as usize % (2 * input.len())).copied()
    });
}

#[test]
fn a_uniform_address_that_no_work_item_reaches() {
    check_guarded(
        "if (id < n) { if (in[id] == 0) out[id] = null[1]++; else out[id] = 1; for (uint i = in[id]; i < 1; i++) out[id] += *null; }",
        |_, _| Some(1),
    );
}

#[test]
fn a_loop_that_strides_by_the_launch() {
    check_guarded("if (id < 100) for (uint i = id; i < n; i += 100) out[i] = in[i] / 2;", |input, id| {
        Some(input[id] / 2)
    });
}
