//! Runs the kernels in the `.cl` files here, which `prelude.h` describes, on every back end.

use super::*;
use crate::api::calls::*;
use std::collections::BTreeSet;

fn run_each_kernel(cl: &Session, source: &str, options: &str) {
    let program = cl.build(&format!("{}#line 1\n{source}", include_str!("prelude.h")), options).unwrap();
    let (numbers, zeros) = (Vec::from_iter(0..64), [0; 64]);
    for name in source.split("KERNEL(").skip(1).filter_map(|rest| rest.split(')').next()) {
        let buffer = |flags, contents: Option<&[i32]>| {
            let (copy, host) = contents.map_or((0, null()), |contents| (CL_MEM_COPY_HOST_PTR, from(contents)));
            create!(clCreateBuffer(cl.context, flags | copy, 256, host.cast_mut())).unwrap()
        };
        let buffers = [
            buffer(0, Some(&zeros)),
            buffer(CL_MEM_READ_ONLY, Some(&numbers)),
            buffer(0, Some(&zeros)),
            buffer(0, None),
            buffer(CL_MEM_WRITE_ONLY, Some(&zeros)),
        ];
        let [out, input, more, fresh, sink] = &buffers;
        program.kernel(name).run(Range::groups(2, 32), &[out, input, more, fresh, sink, &0usize, &Local(128), &64]);
        buffers.into_iter().for_each(|buffer| ok(cl!(clReleaseMemObject(buffer))));
    }
}

/// Under that kind alone and under all, just the marked lines must be reported.
fn expect_marked_lines(kind: &str, source: &str, options: &str) {
    let marks =
        (1..).zip(source.lines()).filter_map(|(number, line)| Some(format!("{number} {}", line.split_once("// ")?.1)));
    let (marks, all) = (Vec::from_iter(marks), format!("all,{kind}"));
    for (kinds, backend) in BACKENDS
        .map(|backend| (kind, backend))
        .into_iter()
        .chain(["", "cranelift"].into_iter().chain(wide_backends()).map(|backend| (&*all, backend)))
    {
        let expected = BTreeSet::from_iter(marks.iter().filter(|mark| kinds == all || mark.ends_with(kind)).cloned());
        let output = checked(kinds, &[("CRANECL_BACKEND", backend)], |cl| run_each_kernel(cl, source, options));
        let found = BTreeSet::from_iter(headlines(&output).iter().map(|headline| {
            let fields = Vec::from_iter(headline.split(':'));
            format!("{}{}:{}", fields[1], fields[3], fields[4])
        }));
        // A read that wins a race may also meet memory that was never written.
        let follows_a_race = |line: &&String| {
            kinds == all && line.ends_with("uninit") && expected.contains(&line.replace("uninit", "races"))
        };
        let differences = Vec::from_iter(found.symmetric_difference(&expected).filter(|line| !follows_a_race(line)));
        let is_right = differences.is_empty() && output.status.code() == Some((kind != "portable").into());
        assert!(is_right || is_own_process(), "{kinds} on {backend:?}: {differences:?}\n{}", text(&output.stderr));
    }
}

macro_rules! kinds {
    ($folder:literal, $options:literal: $($kind:ident)*) => {$(
        #[test]
        fn $kind() {
            let source = include_str!(concat!($folder, stringify!($kind), ".cl"));
            expect_marked_lines(stringify!($kind), source, $options);
        }
    )*};
}

kinds!("", "": memory races barriers uninit arithmetic portable float);

mod opencl_c_3 {
    use super::expect_marked_lines;
    kinds!("opencl_c_3/", "-cl-std=CL3.0": memory races barriers uninit portable);
}

#[test]
fn a_bad_access_is_not_performed() {
    let output = checked("memory", &[("CRANECL_ON_FAULT", "report"), ("CRANECL_BACKEND", "cranelift")], |cl| {
        let mut memory = vec![7; 128];
        let kernel = cl.kernel("kernel void k(global int *p) { int i = get_global_id(0); p[i] = p[i + 64] + 1; }");
        kernel.run(128, &[&cl.buffer_over(&mut memory[..50])]);
        assert_eq!(memory, [[1; 50].as_slice(), &[7; 78]].concat());
    });
    assert_eq!(headlines(&output).len(), 2);
    success(output);
}

#[test]
fn two_arguments_that_are_one_buffer_can_race() {
    let output = checked("races", &[], |cl| {
        let data = cl.zeros::<i32>(64);
        let source = "kernel void k(global int *to, global const int *from) { to[get_global_id(0)] = from[0]; }";
        cl.kernel(source).run(64, &[&data, &cl.zeros::<i32>(1)]);
        eprintln!("apart");
        cl.kernel(source).run(64, &[&data, &data]);
    });
    assert!(text(&output.stderr).starts_with("apart\nprogram.cl:1:"), "{}", text(&output.stderr));
}

#[test]
fn transfers_carry_what_was_written() {
    let output = checked("uninit", &[], |cl| {
        let [first, second] = [(); 2].map(|()| create!(clCreateBuffer(cl.context, 0, 64, null_mut())).unwrap());
        enqueue!(clEnqueueWriteBuffer(cl.queue, first, CL_TRUE, 0, 16, from(&[1; 4]))).unwrap();
        enqueue!(clEnqueueFillBuffer(cl.queue, first, from(&[2]), 4, 16, 16)).unwrap();
        let mapped = create!(clEnqueueMapBuffer(cl.queue, first, CL_TRUE, CL_MAP_WRITE, 32, 16, 0, null(), null_mut()));
        enqueue!(clEnqueueUnmapMemObject(cl.queue, first, mapped.unwrap())).unwrap();
        enqueue!(clEnqueueCopyBuffer(cl.queue, first, second, 0, 0, 64)).unwrap();
        cl.kernel("kernel void k(global int *p) { p[get_global_id(0)]++; }").run(16, &[&second]);
    });
    let report = text(&output.stderr);
    assert!(report.contains("from the argument 'p'") && report.contains("work-item (12, 0, 0); 4 times"), "{report}");
}

#[test]
fn a_suppressed_write_to_a_read_only_buffer_is_performed() {
    let known = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&known, "memory k").unwrap();
    success(checked("memory", &[("CRANECL_SUPPRESS", known.path().to_str().unwrap())], |cl| {
        let mut memory = [0; 2];
        let flags = CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR;
        let first_word = create!(clCreateBuffer(cl.context, flags, 4, to(&mut memory))).unwrap();
        cl.kernel("kernel void k(global int *p) { p[get_global_id(0)] = 1; }").run(2, &[&first_word]);
        ok(cl!(clFinish(cl.queue)));
        assert_eq!(memory, [1, 0]);
    }));
}

#[test]
fn an_address_is_the_same_however_it_is_taken() {
    let source = "kernel void k(global ulong *out, local int *given) {
        int own[64];
        local int shared[64];
        union { int *own; local int *shared; global ulong *out; ulong bits; } a = {.own = own}, b = {.shared = shared},
            c = {.shared = given}, d = {.out = out};
        out[0] = a.bits == (ulong)own && b.bits == (ulong)shared && c.bits == (ulong)given;
        out[1] = (((ulong)own + 15) & ~15ul) + 32 <= (ulong)(own + 64) && (ulong)(shared + 64) - b.bits == 256;
        out[2] = d.bits;
        out[3] = (ulong)(out + 4);
    }";
    for backend in BACKENDS {
        success(checked("all", &[("CRANECL_BACKEND", backend)], |cl| {
            let mut memory = [0u64; 4];
            let address = memory.as_ptr() as u64;
            let buffer = cl.buffer_over(&mut memory);
            cl.kernel(source).run(1, &[&buffer, &Local(16)]);
            assert_eq!(buffer.read(), [1, 1, address, address + 32]);
        }));
    }
}

#[test]
fn a_smaller_last_group_is_whole() {
    let source = "kernel void k(global int *out, int n) {
        local int tile[24];
        int me = get_local_linear_id(), id = get_global_linear_id();
        tile[me] = sub_group_reduce_add(1);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < n) out[id] = work_group_reduce_add(tile[0]);
        if (id == 129) out[130] = 0;
    }";
    let output = checked("memory,races,barriers", &[], |cl| {
        let (kernel, out) = (cl.build(source, "-cl-std=CL3.0").unwrap().kernel("k"), cl.zeros::<i32>(130));
        [130, 129].iter().for_each(|n| kernel.run(Range::new(&[13, 10]).local(&[8, 3]), &[&out, n]));
    });
    let (reports, report) = (headlines(&output), text(&output.stderr));
    assert!(reports.len() == 2 && report.contains("work-item (12, 9, 0)"), "{report}");
    assert!(reports[1].ends_with("only 4 of the 5 work-items of group (1, 3, 0) call this function"), "{report}");
}

#[test]
fn float_is_off_unless_it_is_named() {
    let output = checked("all", &[], |cl| run_each_kernel(cl, include_str!("float.cl"), ""));
    assert_eq!(headlines(&output), [""; 0]);
}

#[test]
fn portable_alone_warns_of_races_by_what_they_rely_on() {
    let source = "KERNEL(lanes) { tile[ME] = ID; out[ID] = tile[ME ^ 1]; }
        KERNEL(groups) { if (ME == 0) out[ID] = *out + 1; }";
    let output = checked("portable", &[], |cl| run_each_kernel(cl, source, ""));
    let reliances = Vec::from_iter(
        headlines(&output).iter().filter_map(|line| Some(line.split_once("it relies on ")?.1.to_owned())),
    );
    let expected = ["lock-step, and needs a sub-group barrier", "the order of work-groups"];
    assert_eq!(BTreeSet::from_iter(reliances), expected.map(String::from).into());
    success(output);
}
