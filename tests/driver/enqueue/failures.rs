//! What can't be enqueued, children that fail, and the limits.

use super::*;

const FAILURE: i32 = -101;
const FAILED: cl_int = CL_OUT_OF_RESOURCES;

fn run(source: &str, options: &str) -> (cl_int, Vec<i32>) {
    let cl = Session::new();
    with_default_queue(&cl, |_| outcome(&cl, &kernel(&cl, source, options)))
}

#[test]
fn debugged_programs_are_told_why() {
    let source = "kernel void k(global int *out) {
        void (^never)(void) = ^{ out[7] = 1; };
        queue_t none = CLK_NULL_QUEUE;
        clk_event_t gone = create_user_event();
        release_event(gone);
        out[0] = enqueue_kernel(none, 0, ndrange_1D(1), never);
        out[1] = LATER(ndrange_1D(1 << 20, 1 << 20), never);
        out[2] = LATER(ndrange_1D(5, 2), never);
        out[3] = LATER(ndrange_1D(1), 1, &gone, 0, never);
        out[4] = enqueue_marker(get_default_queue(), 1, 0, &gone);
        out[5] = LATER(ndrange_1D(1), ^(local void *p) { out[7] = 2; }, 0);
        out[6] = LATER(ndrange_1D(1), ^(local void *p) { out[7] = 3; }, 1 << 30);
        out[7] = LATER(ndrange_1D(0), never);
    }";
    assert_eq!(run(source, "-cl-uniform-work-group-size -g"), (0, vec![-102, -160, -160, -57, -57, -51, -5, 0]));
    assert_eq!(run(source, "-cl-uniform-work-group-size").1, [&[FAILURE; 7][..], &[0]].concat());
}

#[test]
fn a_full_queue_refuses_until_its_commands_start() {
    let source = "kernel void k(global int *out) {
        void (^count)(void) = ^{ atomic_inc(out + 1); };
        LATER(ndrange_1D(1), ^{ out[3] = LATER(ndrange_1D(1), ^{ out[4] = 1; }); });
        while (!(out[2] = LATER(ndrange_1D(1), count)))
            out[0]++;
    }";
    let cl = Session::new();
    device_queue(&cl, DEFAULT, &[CL_QUEUE_SIZE.into(), 100 * 72]).unwrap();
    assert_eq!(outcome(&cl, &kernel(&cl, source, "-g")), (0, vec![99, 99, -161, 0, 1, 0, 0, 0]));
}

#[test]
fn events_run_out() {
    let source = "kernel void k(global int *out) {
        clk_event_t last, next;
        for (; is_valid_event(next = create_user_event()); last = next)
            out[0]++;
        out[1] = LATER(ndrange_1D(1), 0, 0, &next, ^{});
        release_event(last);
        out[2] = LATER(ndrange_1D(1), 0, 0, &next, ^{});
    }";
    let most = query!(i32, clGetDeviceInfo(Session::new().device, CL_DEVICE_MAX_ON_DEVICE_EVENTS))[0];
    assert_eq!(run(source, "-g").1[..3], [most, -100, 0]);
}

#[test]
fn recursion_without_end_is_stopped() {
    let source = "void deeper(global int *out, int depth) {
        atomic_max(out, depth);
        for (int i = 0; i < WAYS; i++)
            atomic_min(out + 1, LATER(ndrange_1D(1), ^{ deeper(out, depth + 1); }) == CLK_OUT_OF_RESOURCES ? -1 : 0);
    }
    kernel void k(global int *out) { deeper(out, 0); }";
    assert_eq!(run(source, "-g -DWAYS=1"), (0, vec![1 << 20, -1, 0, 0, 0, 0, 0, 0]));
    assert_eq!(run(source, "-g -DWAYS=2").1[1], -1);
}

#[test]
fn a_childs_failure_is_its_ancestors() {
    let source = "kernel void k(global int *out) {
        clk_event_t child;
        LATER(ndrange_1D(1), 0, 0, &child, ^{
            clk_event_t user = create_user_event();
            LATER(ndrange_1D(1), 1, &user, 0, ^{ out[0] = 1; });
            LATER(ndrange_1D(1), ^{ out[1] = 1; THEN; });
        });
        LATER(ndrange_1D(1), 1, &child, 0, ^{ out[2] = 1; });
    }";
    for then in ["set_user_event_status(user,-7)", "release_event(user)", "0"] {
        assert_eq!(run(source, &format!("-DTHEN={then}")), (FAILED, vec![0, 1, 0, 0, 0, 0, 0, 0]), "{then}");
    }
    assert_eq!(run(source, "-DTHEN=set_user_event_status(user,0)"), (0, vec![1, 1, 1, 0, 0, 0, 0, 0]));
}

#[test]
fn a_child_waits_for_another_launch_that_is_running() {
    let source = "global ulong kept;
    kernel void k(global atomic_int *flags, int role) {
        global clk_event_t *user = (global clk_event_t *)&kept;
        if (role == 0) {
            while (!atomic_load(flags));
            LATER(ndrange_1D(1), 1, user, 0, ^{ atomic_fetch_add(flags + 2, 1); });
            LATER(ndrange_1D(1), ^{ atomic_store(flags + 1, 1); });
        } else {
            *user = create_user_event();
            atomic_store(flags, 1);
            while (!atomic_load(flags + 1));
            set_user_event_status(*user, CL_COMPLETE);
        }
    }";
    crate::stand_ins::with(&[("CRANECL_THREADS", "2")], |cl| {
        let (kernel, flags) = (kernel(cl, source, ""), cl.zeros::<i32>(3));
        ok(set(kernel.handle, 0, flags.handle));
        let events = with_default_queue(cl, |_| {
            [0, 1].map(|role| {
                ok(set(kernel.handle, 1, role));
                launch(new_queue(cl, 0), kernel.handle, 1, &[])
            })
        });
        events.into_iter().for_each(|event| _ = finished(event));
        assert_eq!(flags.read(), [1; 3]);
    });
}
