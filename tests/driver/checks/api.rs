use super::*;
use crate::api::calls::*;

const DOUBLE: &str = "kernel void k(global int *to, global int *from) { to[0] = 2 * from[0]; }";

pub(super) fn errors(body: impl FnOnce(&Session)) -> Vec<String> {
    let output = checked("api", &[], body);
    let errors =
        Vec::from_iter(headlines(&output).iter().filter_map(|line| Some(line.split_once("error: api: ")?.1.into())));
    assert_eq!(output.status.code(), Some((!errors.is_empty()).into()), "{}", text(&output.stderr));
    errors
}

fn fill(queue: cl_command_queue, buffer: cl_mem, offset: usize, after: &[cl_event]) -> cl_event {
    enqueue!(clEnqueueFillBuffer(queue, buffer, from(&[1]), 4, offset, 4), after after).unwrap()
}

fn queue(cl: &Session, properties: cl_command_queue_properties) -> cl_command_queue {
    create!(clCreateCommandQueue(cl.context, cl.device, properties)).unwrap()
}

#[test]
fn commands_with_no_event_between_them_are_found_however_they_ran() {
    let found = errors(|cl| {
        let (other, [to, from]) = (queue(cl, 0), [(); 2].map(|()| cl.zeros::<i32>(1)));
        fill(other, from.handle, 0, &[]);
        ok(cl!(clFlush(other)));
        std::thread::sleep(std::time::Duration::from_millis(50));
        cl.kernel(DOUBLE).run(1, &[&to, &from]);
        let loose = queue(cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        (0..2).for_each(|_| _ = fill(loose, to.handle, 0, &[]));
    });
    let expected = [
        "kernel 'k' (argument 'from') reads memory that a transfer writes, with no event between them",
        "a transfer writes memory that a transfer writes, with no event between them",
    ];
    assert_eq!(found, expected);
}

#[test]
fn every_way_of_ordering_commands_is_accepted() {
    let found = errors(|cl| {
        let (loose, data) = (queue(cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), cl.zeros::<i32>(2));
        let both = [0, 4].map(|offset| fill(loose, data.handle, offset, &[]));
        let marker = enqueue!(clEnqueueMarkerWithWaitList(cl.queue), after both).unwrap();
        fill(loose, data.handle, 0, &[marker]);
        enqueue!(clEnqueueBarrierWithWaitList(loose)).unwrap();
        fill(loose, data.handle, 0, &[]);
        ok(cl!(clFinish(loose)));
        let polled = fill(cl.queue, data.handle, 0, &[]);
        while query!(cl_int, clGetEventInfo(polled, CL_EVENT_COMMAND_EXECUTION_STATUS)) != [CL_COMPLETE] {}
        let gate = create!(clCreateUserEvent(cl.context)).unwrap();
        let last = fill(loose, data.handle, 0, &[gate]);
        ok(cl!(clWaitForEvents(1, &fill(cl.queue, data.handle, 0, &[]))));
        ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
        ok(cl!(clWaitForEvents(1, &last)));
        assert_eq!(data.read(), [1, 1]);
    });
    assert_eq!(found, [""; 0]);
}

#[test]
fn unordered_commands_are_reported_only_if_they_touch_the_same_bytes() {
    // The kernels write every other element, from these on, and the fill this one.
    for (starts, filled, is_fault) in
        [([0, 1], 128, false), ([0, 126], 300, true), ([0, 200], 5, false), ([0, 200], 6, true)]
    {
        let found = errors(|cl| {
            let (loose, data) = (queue(cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), cl.zeros::<i32>(400));
            let kernel = cl.kernel("kernel void k(global int *p, int start) { p[start + 2 * get_global_id(0)] = 1; }");
            ok(cl!(clFinish(cl.queue)));
            for start in starts {
                ok(cl!(clSetKernelArg(kernel.handle, 0, size_of::<cl_mem>(), from(&[data.handle]))));
                ok(cl!(clSetKernelArg(kernel.handle, 1, 4, from(&[start]))));
                enqueue!(clEnqueueNDRangeKernel(loose, kernel.handle, 1, null(), &64, null())).unwrap();
            }
            fill(loose, data.handle, 4 * filled, &[]);
            ok(cl!(clFinish(loose)));
        });
        assert!(is_own_process() || found.len() == usize::from(is_fault), "{starts:?} and {filled}: {found:?}");
    }
}

#[test]
fn commands_behind_a_user_event_are_checked_when_it_is_set() {
    let found = errors(|cl| {
        let (other, data) = (queue(cl, 0), cl.zeros::<i32>(1));
        let gate = create!(clCreateUserEvent(cl.context)).unwrap();
        let both = [cl.queue, other].map(|queue| fill(queue, data.handle, 0, &[gate]));
        ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
        ok(cl!(clWaitForEvents(2, both.as_ptr())));
    });
    assert_eq!(found, ["a transfer writes memory that a transfer writes, with no event between them"]);
}

#[test]
fn a_const_input_is_not_written_by_being_kept_beside_an_output() {
    let found = errors(|cl| {
        let kernel = cl.kernel(
            "kernel void k(global int *to, global const int *from) {
                struct { global int *to; global const int *from[2]; } views[1] = {{to, {from, from}}};
                *views[get_global_id(0)].to = *views[0].from[get_global_id(0)];
            }",
        );
        let [to, from] = [(); 2].map(|()| cl.zeros::<i32>(1));
        for buffer in [&from, &to] {
            create!(clEnqueueMapBuffer(cl.queue, buffer.handle, CL_TRUE, CL_MAP_READ, 0, 4, 0, null(), null_mut()))
                .unwrap();
            kernel.run(1, &[&to, &from]);
        }
    });
    assert_eq!(found, ["kernel 'k' (argument 'to') writes memory that is still mapped"]);
}

#[test]
fn a_kernel_may_only_read_what_is_mapped_for_reading() {
    let found = errors(|cl| {
        let [to, from] = [(); 2].map(|()| cl.zeros::<i32>(1));
        for buffer in [&to, &from] {
            create!(clEnqueueMapBuffer(cl.queue, buffer.handle, CL_TRUE, CL_MAP_READ, 0, 4, 0, null(), null_mut()))
                .unwrap();
        }
        cl.kernel(DOUBLE).run(1, &[&to, &from]);
    });
    assert_eq!(found, ["kernel 'k' (argument 'to') writes memory that is still mapped"]);
}

#[test]
fn a_released_handle_is_found_even_if_its_object_lives_on() {
    let found = errors(|cl| {
        let gone = cl.zeros::<i32>(1).handle;
        assert_eq!(cl!(clReleaseMemObject(gone)), CL_INVALID_MEM_OBJECT);
        let program = cl.build(DOUBLE, "").unwrap();
        let (handle, kernel) = (program.handle, program.kernel("k"));
        drop(program);
        query!(cl_uint, clGetProgramInfo(handle, CL_PROGRAM_NUM_DEVICES));
        let handed_out = query!(cl_program, clGetKernelInfo(kernel.handle, CL_KERNEL_PROGRAM))[0];
        ok(cl!(clRetainProgram(handed_out)));
    });
    let expected = [
        "clReleaseMemObject was given the handle of a released memory object",
        "clGetProgramInfo was given the handle of a released program",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_leak_is_a_warning() {
    let output = checked("api", &[], |cl| std::mem::forget([cl.zeros::<i32>(1), cl.zeros(1)]));
    assert_eq!(headlines(&output), ["cranecl: warning: api: never released: 2 memory objects"]);
    success(output);
}
