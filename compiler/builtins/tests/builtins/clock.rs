use crate::program::{address, build, line, run};
use cranecl_ir::read_clock;

#[test]
fn every_scope_reads_the_one_clock() {
    let module = build(
        "ulong joined(uint2 words) { return upsample(words.hi, words.lo); }
        kernel void test(global ulong *out) {
            *out++ = clock_read_device();
            *out++ = clock_read_work_group();
            *out++ = clock_read_sub_group();
            *out++ = joined(clock_read_hilo_device());
            *out++ = joined(clock_read_hilo_work_group());
            *out++ = joined(clock_read_hilo_sub_group());
        }",
    );
    let mut readings = [0; 8];
    readings[0] = read_clock();
    run(&module, line(1, 1), &[address(&mut readings[1..])]);
    readings[7] = read_clock();
    assert!(readings.is_sorted() && readings[0] < readings[7], "{readings:?}");
}
