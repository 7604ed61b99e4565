//! Pipes.

use crate::api::calls::*;
use crate::checks::{checked, headlines};
use crate::spirv;
use crate::stand_ins::{profile, with};
use std::path::Path;

const SOURCE: &str = include_str!("kernels.cl");
const PACKET_BYTES: u32 = 48;
const RESERVERS: [&str; 4] = ["each", "item", "group", "lanes"];

pub fn new_pipe(cl: &Session, packet_bytes: u32, capacity: u32) -> Result<cl_mem, cl_int> {
    create!(clCreatePipe(cl.context, 0, packet_bytes, capacity, null()))
}

fn from_source(cl: &Session) -> Program<'_> {
    cl.build(SOURCE, "-cl-std=CL2.0").unwrap()
}

/// The ring is not a whole number of groups, and is gone round several times.
fn carries_packets(cl: &Session, program: &Program, reservers: &[&str]) {
    const GROUP: usize = 24;
    let (pipe, out) = (new_pipe(cl, PACKET_BYTES, 250).unwrap(), cl.zeros::<i32>(11 * GROUP));
    let results = |name: String, groups: usize| {
        program.kernel(&name).run(Range::groups(groups, GROUP), &[&pipe, &out]);
        // The order is not fixed, so it is no part of the bits that back ends must agree on.
        let mut values = vec![0_i32; groups * GROUP];
        finished(enqueue!(clEnqueueReadBuffer(cl.queue, out.handle, CL_TRUE, 0, 4 * values.len(), to(&mut values))));
        values
    };
    for (&writer, &reader) in reservers.iter().zip(reservers).chain(reservers.iter().zip(&reservers[1..])) {
        assert_eq!(results(format!("put_{writer}"), 10), [0; 10 * GROUP], "{writer}");
        let mut got = results(format!("get_{reader}"), 10);
        let is_in_order = |group: &[i32]| group.array_windows().all(|[a, b]| a + 1 == *b);
        assert!(writer != "group" || reader != "group" || got.chunks(GROUP).all(is_in_order));
        got.sort_unstable();
        assert_eq!(got, Vec::from_iter(0..10 * GROUP as i32), "{writer} to {reader}");
        assert_eq!(results(format!("get_{reader}"), 1), [-1; GROUP]);
    }
    assert_eq!(results("put_each".into(), 11).iter().sum::<i32>(), 250 - 11 * GROUP as i32);
    ok(cl!(clReleaseMemObject(pipe)));

    let (pipe, out) = (new_pipe(cl, 4, 4).unwrap(), cl.zeros::<i32>(9));
    program.kernel("edges").run(1, &[&pipe, &pipe, &out]);
    assert_eq!(out.read(), [0, -1, 0, -1, 34, 7, 8, 9, 9]);
    ok(cl!(clReleaseMemObject(pipe)));

    let (pipe, data, out) = (new_pipe(cl, 4, 64).unwrap(), cl.zeros::<i32>(256), cl.zeros::<i32>(256));
    program.kernel("hand_over").run(Range::groups(16, 16), &[&pipe, &pipe, &data, &out]);
    assert_eq!(out.read(), [1; 256]);
    ok(cl!(clReleaseMemObject(pipe)));
}

#[test]
fn every_kind_of_reservation_carries_packets() {
    on_every_backend(|cl| carries_packets(cl, &from_source(cl), &RESERVERS));
}

#[test]
fn modules_carry_packets() {
    let (cl, path) = (Session::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/driver/pipes/kernels.cl"));
    for level in ["-O0", "-O2"] {
        carries_packets(&cl, &spirv::build(&cl, &spirv::compile(&path, &[level])), &RESERVERS);
    }
}

#[test]
fn correct_kernels_get_no_report() {
    let output = checked("all", &[], |cl| carries_packets(cl, &from_source(cl), &RESERVERS));
    assert_eq!(headlines(&output), [""; 0]);
    success(output);
}

#[test]
fn packets_are_checked() {
    let output = checked("all", &[], |cl| {
        let source = "kernel void k(write_only pipe int p, global int *in) {
            int unset;
            write_pipe(p, &unset);
            write_pipe(p, in + 4);
        }";
        let pipe = new_pipe(cl, 4, 4).unwrap();
        cl.build(source, "-cl-std=CL3.0").unwrap().kernel("k").run(1, &[&pipe, &cl.zeros::<i32>(4)]);
        ok(cl!(clReleaseMemObject(pipe)));
    });
    let found = headlines(&output);
    assert!(found.len() == 2 && found[0].starts_with("program.cl:3:") && found[0].contains("'unset'"), "{found:?}");
    assert!(found[1].starts_with("program.cl:4:") && found[1].contains("offset 16 of the argument 'in'"), "{found:?}");
}

#[test]
fn stand_ins_have_pipes_if_their_profile_says_so() {
    let file = profile("add = [\"__opencl_c_pipes\"]");
    with(&[("CRANECL_DEVICE", file.to_str().unwrap()), ("CRANECL_SHUFFLE", "3")], |cl| {
        carries_packets(cl, &from_source(cl), &RESERVERS);
    });
    with(&[("CRANECL_DEVICE", "gpu")], |cl| {
        assert_eq!(new_pipe(cl, 4, 4), Err(CL_INVALID_OPERATION));
        assert_eq!(query!(u32, clGetDeviceInfo(cl.device, CL_DEVICE_MAX_PIPE_ARGS)), [0]);
        assert!(cl.build(SOURCE, "-cl-std=CL2.0").err().unwrap().log.contains("needs __opencl_c_pipes"));
    });
}

#[test]
fn a_value_that_is_larger_than_a_packet_is_not_moved() {
    let cl = Session::new();
    let (program, pipe, out) = (from_source(&cl), new_pipe(&cl, PACKET_BYTES - 1, 8).unwrap(), cl.zeros::<i32>(1));
    program.kernel("put_each").run(1, &[&pipe, &out]);
    assert_eq!(out.read(), [-1]);
}

#[test]
fn a_pipe_is_no_buffer() {
    let cl = Session::new();
    let most = query!(u32, clGetDeviceInfo(cl.device, CL_DEVICE_PIPE_MAX_PACKET_SIZE))[0];
    for (packet_bytes, capacity) in [(0, 1), (1, 0), (most + 1, 1)] {
        assert_eq!(new_pipe(&cl, packet_bytes, capacity), Err(CL_INVALID_PIPE_SIZE));
    }
    assert_eq!(new_pipe(&cl, most, u32::MAX), Err(CL_MEM_OBJECT_ALLOCATION_FAILURE));
    assert_eq!(create!(clCreatePipe(cl.context, CL_MEM_READ_ONLY, 4, 4, null())), Err(CL_INVALID_VALUE));
    assert_eq!(create!(clCreatePipe(cl.context, 0, 4, 4, [1, 1, 0].as_ptr())), Err(CL_INVALID_VALUE));

    let (pipe, buffer) = (new_pipe(&cl, 12, 7).unwrap(), cl.zeros::<i32>(64));
    assert_eq!(query!(u32, clGetPipeInfo(pipe, CL_PIPE_PACKET_SIZE)), [12]);
    assert_eq!(query!(u32, clGetPipeInfo(pipe, CL_PIPE_MAX_PACKETS)), [7]);
    assert_eq!(query!(u32, clGetMemObjectInfo(pipe, CL_MEM_TYPE)), [CL_MEM_OBJECT_PIPE]);
    assert_eq!(query_code!(clGetPipeInfo(buffer.handle, CL_PIPE_PACKET_SIZE)), CL_INVALID_MEM_OBJECT);
    assert_eq!(enqueue!(clEnqueueCopyBuffer(cl.queue, buffer.handle, pipe, 0, 0, 4)), Err(CL_INVALID_MEM_OBJECT));
    assert_eq!(sub_buffer(pipe, 0, 0, 4), Err(CL_INVALID_MEM_OBJECT));

    let kernel = from_source(&cl).kernel("put_each");
    assert_eq!([set(kernel.handle, 0, buffer.handle), set(kernel.handle, 1, pipe)], [CL_INVALID_MEM_OBJECT; 2]);
    assert_eq!(query_text!(clGetKernelArgInfo(kernel.handle, 0, CL_KERNEL_ARG_TYPE_NAME)), "Packet");
    let qualifiers = query!(u64, clGetKernelArgInfo(kernel.handle, 0, CL_KERNEL_ARG_TYPE_QUALIFIER));
    assert_eq!(qualifiers, [u64::from(CL_KERNEL_ARG_TYPE_PIPE)]);
    let access = query!(u32, clGetKernelArgInfo(kernel.handle, 0, CL_KERNEL_ARG_ACCESS_QUALIFIER));
    assert_eq!(access, [CL_KERNEL_ARG_ACCESS_WRITE_ONLY]);
}
