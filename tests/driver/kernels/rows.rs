//! Kernels of two dimensions, several of whose rows may run at once.

use super::*;

const SIDE: usize = 72;

/// Runs statements that set `OUT`, and compares it at each `(x, y)`. The range may overhang the matrix.
fn check_matrix(statements: &str, launches: &[([usize; 2], [usize; 2])], twin: impl Fn(&[u32], usize, usize) -> u32) {
    let source = format!(
        "#define OUT out[y * n + x]
        kernel void k(global uint *out, global const uint *in, int n) {{
            int x = get_global_id(0), y = get_global_id(1);
            {statements}
        }}"
    );
    on_every_backend(|cl| {
        let (kernel, input) = (cl.kernel(&source), noise(SIDE * SIDE));
        for (global, local) in launches {
            let out = cl.buffer(&[0u32; SIDE * SIDE]);
            kernel.run(Range::new(global).local(local), &[&out, &cl.buffer(&input), &(SIDE as i32)]);
            let expected = (0..SIDE * SIDE).map(|at| (at % SIDE, at / SIDE));
            let expected = expected.map(|(x, y)| if x < global[0] && y < global[1] { twin(&input, x, y) } else { 0 });
            assert_eq!(out.read(), Vec::from_iter(expected), "{global:?} in groups of {local:?}");
        }
    });
}

fn product(input: &[u32], x: usize, y: usize, length: usize) -> u32 {
    (0..length).fold(0, |sum, k| input[y * SIDE + k].wrapping_mul(input[k * SIDE + x]).wrapping_add(sum))
}

const PRODUCT: &str = "uint sum = 0; for (int k = 0; k < n; k++) sum += in[y * n + k] * in[k * n + x];";
const INSIDE: [([usize; 2], [usize; 2]); 3] = [([64, 64], [16, 16]), ([69, 35], [23, 5]), ([64, 3], [64, 1])];

#[test]
fn rows_that_are_left_over() {
    check_matrix(&format!("{PRODUCT} OUT = sum;"), &INSIDE, |input, x, y| product(input, x, y, SIDE));
}

#[test]
fn rows_that_disagree_on_a_guard() {
    let statements = format!("if (x >= n || y >= n - 3 || y == 9) return; {PRODUCT} if (y > 2) OUT = sum;");
    check_matrix(&statements, &[([80, 80], [16, 16])], |input, x, y| {
        if (3..SIDE - 3).contains(&y) && y != 9 { product(input, x, y, SIDE) } else { 0 }
    });
}

#[test]
fn rows_that_disagree_after_a_store() {
    check_matrix(&format!("{PRODUCT} OUT += sum; if (y > 2) OUT += in[x];"), &INSIDE, |input, x, y| {
        product(input, x, y, SIDE).wrapping_add(if y > 2 { input[x] } else { 0 })
    });
}

#[test]
fn loops_as_long_as_the_row_says() {
    let statements = "uint sum = 0; for (int k = 0; k < y; k++) sum += in[y * n + k] * in[k * n + x]; OUT = sum;";
    check_matrix(statements, &INSIDE, |input, x, y| product(input, x, y, y));
}

#[test]
fn each_row_has_private_memory_of_its_own() {
    let statements = "uint own[72];
        for (int k = 0; k < n; k++) own[k] = in[k * n + x] + y;
        OUT = own[n - 2];";
    check_matrix(statements, &INSIDE, |input, x, y| input[(SIDE - 2) * SIDE + x].wrapping_add(y as u32));
}

#[test]
fn tiles_in_local_memory() {
    let statements = "local uint left[16][16], top[16][16];
        int column = get_local_id(0), row = get_local_id(1), side = get_local_size(0);
        uint sum = 0;
        for (int start = 0; start < 48; start += side) {
            left[row][column] = in[y * n + start + column];
            top[row][column] = in[(start + row) * n + x];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < side; k++) sum += left[row][k] * top[k][column];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        OUT = sum;";
    let launches = [([64, 32], [16, 16]), ([36, 24], [12, 12]), ([12, 12], [6, 6])];
    check_matrix(statements, &launches, |input, x, y| product(input, x, y, 48));
}

#[test]
fn masked_stores_to_rows_that_lie_close() {
    let statements = "local uint packed[8 * 5];
        int column = get_local_id(0), row = get_local_id(1);
        if (column < 5) packed[5 * row + column] = in[y * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        OUT = packed[5 * row + column % 5];";
    check_matrix(statements, &[([32, 16], [16, 8])], |input, x, y| input[y * SIDE + x / 16 * 16 + x % 16 % 5]);
}
