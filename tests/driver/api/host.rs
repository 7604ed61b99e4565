//! The driver as a guest in someone else's process.

use super::calls::*;
use std::time::Duration;

fn alone(body: impl FnOnce()) {
    success(in_own_process(&[], body));
}

fn entries(folder: &str) -> Vec<std::path::PathBuf> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// A field of a `status` file of `/proc`.
fn field(folder: impl AsRef<std::path::Path>, name: &str) -> String {
    let status = std::fs::read_to_string(folder.as_ref().join("status")).unwrap();
    status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap().trim().into()
}

fn kibibytes(name: &str) -> u64 {
    field("/proc/self", name).trim_end_matches(" kB").parse().unwrap()
}

fn driver_threads() -> Vec<std::path::PathBuf> {
    entries("/proc/self/task").into_iter().filter(|thread| field(thread, "Name").starts_with("cranecl-")).collect()
}

/// Makes the driver start every thread that it ever starts unasked.
fn use_all_threads(s: &Session) {
    let (witness, large) = (Witness::new(), s.zeros::<u8>(16 << 20));
    let fill = enqueue!(clEnqueueFillBuffer(s.queue, large.handle, from(&[1]), 4, 0, 16 << 20)).unwrap();
    ok(cl!(clSetEventCallback(fill, CL_COMPLETE, Some(Witness::on_event), witness.data(0))));
    assert_eq!(witness.next(), 0);
    assert_works(s, 3);
}

fn set_limit(resource: libc::__rlimit_resource_t, value: u64) {
    // SAFETY: the limit is readable.
    assert_eq!(unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: value, rlim_max: value }) }, 0);
}

fn in_forked_child(body: impl FnOnce()) {
    let mut status = -1;
    // SAFETY: the child runs only `body` and then exits; `status` is writable.
    unsafe {
        match libc::fork() {
            0 => libc::exit(std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).is_err().into()),
            child => libc::waitpid(child, &mut status, 0),
        };
    }
    assert_eq!(status, 0);
}

#[test]
fn a_forked_child_can_use_new_objects_and_inherited_ones() {
    alone(|| {
        let s = Session::new();
        use_all_threads(&s);
        in_forked_child(|| {
            use_all_threads(&s);
            in_forked_child(|| use_all_threads(&Session::new()));
        });
        use_all_threads(&s);
    });
}

#[test]
fn commands_unfinished_at_a_fork_fail_in_the_child_and_finish_in_the_parent() {
    alone(|| {
        let s = Session::new();
        let (buffer, gate) = (s.zeros::<i32>(1), user_event(&s));
        let fill = enqueue!(clEnqueueFillBuffer(s.queue, buffer.handle, from(&[1]), 4, 0, 4), after[gate]).unwrap();
        in_forked_child(|| {
            assert_eq!(cl!(clWaitForEvents(1, &fill)), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
            assert_eq!(cl!(clFinish(s.queue)), CL_OUT_OF_RESOURCES);
            assert_works(&Session::new(), 5);
        });
        ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
        assert_eq!(buffer.read(), [1]);
    });
}

#[test]
fn the_process_exits_while_a_kernel_runs_for_ever() {
    let output = in_own_process(&[], || {
        let s = Session::new();
        let (kernel, flag) = (s.kernel("kernel void k(global volatile int *f) { while (!*f) {} }"), s.zeros::<i32>(1));
        ok(set(kernel.handle, 0, flag.handle));
        let event = launch(s.queue, kernel.handle, 1024, &[]).unwrap();
        while status(event) != CL_RUNNING {
            std::thread::yield_now();
        }
        std::process::exit(42);
    });
    assert_eq!(output.status.code(), Some(42));
}

#[test]
fn signals_and_descriptors_stay_the_hosts_and_threads_start_only_for_work() {
    alone(|| {
        let state = || (["SigIgn", "SigBlk"].map(|name| field("/proc/thread-self", name)), entries("/proc/self/fd"));
        let caught = || field("/proc/self", "SigCgt");
        let (before, caught_before, s) = (state(), caught(), Session::new());
        s.kernel("kernel void k() {}");
        assert_eq!(driver_threads().len(), 0);
        use_all_threads(&s);
        assert_eq!((state(), caught()), (before, caught_before));
        for thread in driver_threads() {
            let blocked = u64::from_str_radix(&field(thread, "SigBlk"), 16).unwrap();
            assert_eq!([libc::SIGINT, libc::SIGSEGV].map(|signal| blocked >> (signal - 1) & 1), [1, 0]);
        }
    });
}

#[test]
fn an_idle_driver_goes_to_sleep() {
    alone(|| {
        let s = Session::new();
        use_all_threads(&s);
        let activity = || {
            let of = |thread| ["State", "voluntary_ctxt_switches"].map(|name| field(&thread, name));
            std::thread::sleep(Duration::from_millis(50));
            driver_threads().into_iter().map(of).collect::<Vec<_>>()
        };
        let is_asleep = |threads: Vec<[String; 2]>| {
            threads.iter().all(|[state, _]| state.starts_with('S')) && threads == activity()
        };
        assert!((0..200).any(|_| is_asleep(activity())));
    });
}

#[test]
fn one_allowed_cpu_is_one_compute_unit() {
    alone(|| {
        // SAFETY: the set is initialised, and its size is given.
        unsafe {
            let mut set = std::mem::zeroed();
            libc::CPU_SET(libc::sched_getcpu() as usize, &mut set);
            assert_eq!(libc::sched_setaffinity(0, size_of_val(&set), &set), 0);
        }
        let s = Session::new();
        use_all_threads(&s);
        assert_eq!(query!(u32, clGetDeviceInfo(s.device, CL_DEVICE_MAX_COMPUTE_UNITS)), [1]);
    });
}

#[test]
fn the_callers_rounding_mode_neither_reaches_kernels_nor_changes() {
    const UPWARD: i32 = if cfg!(target_arch = "aarch64") { 0x40_0000 } else { 0x800 };
    unsafe extern "C" {
        safe fn fesetround(mode: i32) -> i32;
    }
    alone(|| {
        let sum = || std::hint::black_box(std::hint::black_box(1.0_f32) + std::hint::black_box(1e-10));
        assert_eq!(fesetround(UPWARD), 0);
        let s = Session::new();
        let values = s.buffer(&vec![1.0_f32; 1 << 20]);
        s.kernel("kernel void k(global float *x) { x[get_global_id(0)] += 1e-10f + (1.0f + 1e-10f - 1.0f); }")
            .run(1 << 20, &[&values]);
        assert!(values.read().iter().all(|&value| value == 1.0));
        assert!(sum() > 1.0);
    });
}

#[test]
fn a_thread_with_a_small_stack_can_build_and_launch() {
    let thread = std::thread::Builder::new().stack_size(64 << 10).spawn(|| {
        let s = Session::new();
        assert_works(&s, 3);
        let deep = format!("kernel void k(global int *o) {{ *o = {}1{}; }}", "(".repeat(100_000), ")".repeat(100_000));
        assert!(s.build(&deep, "").err().is_none_or(|failure| !failure.log.is_empty()));
    });
    thread.unwrap().join().unwrap();
}

#[test]
fn the_driver_needs_no_home_and_no_other_program() {
    success(in_own_process(&[("PATH", ""), ("HOME", "/dev/null/home")], || assert_works(&Session::new(), 3)));
}

#[test]
fn a_small_overrun_stays_out_of_the_hosts_heap() {
    alone(|| {
        let s = Session::new();
        let buffers: Vec<_> = (0..50).map(|_| s.zeros::<i32>(3)).collect();
        let kernel = s.kernel("kernel void k(global int *o) { o[(int)get_global_id(0) - 16] = -1; }");
        buffers.iter().step_by(2).for_each(|buffer| kernel.run(1024, &[buffer]));
        assert!(buffers.iter().skip(1).step_by(2).all(|buffer| buffer.read() == [0; 3]));
    });
}

#[test]
fn many_small_buffers_take_little_memory_and_keep_their_contents() {
    alone(|| {
        let (s, before) = (Session::new(), kibibytes("RssAnon"));
        let buffers: Vec<_> = (0..50_000).map(|number| s.buffer(&[number; 16])).collect();
        assert!(kibibytes("RssAnon") - before < 50 << 10, "{} KiB", kibibytes("RssAnon") - before);
        assert!((0..).zip(&buffers).step_by(7).all(|(number, buffer)| buffer.read() == [number; 16]));
    });
}

#[test]
fn what_runs_in_little_address_space_also_runs_in_more() {
    // Where the test has threads of its own they share one heap, so that only the driver's use of room is at issue.
    for (heaps, builders) in [("0", 1), ("1", 3)] {
        for mebibytes in [100, 140, 180, 220, 280, 360, 700] {
            success(in_own_process(&[("CRANECL_THREADS", "8"), ("MALLOC_ARENA_MAX", heaps)], || {
                let s = Session::new();
                set_limit(libc::RLIMIT_AS, (kibibytes("VmSize") << 10) + (mebibytes << 20));
                std::thread::scope(|scope| {
                    (1..builders).for_each(|factor| _ = scope.spawn(move || assert_works(&Session::new(), factor)));
                    let kernel =
                        s.kernel("kernel void k(global float *o) { o[get_global_id(0)] += sin(o[1 << 18]) + 1; }");
                    let sums = s.zeros::<f32>((1 << 18) + 1);
                    (0..3).for_each(|_| kernel.run(1 << 18, &[&sums]));
                    assert_eq!(sums.read()[12_345], 3.0);
                });
            }));
        }
    }
}

#[test]
fn a_kernel_that_was_built_runs_when_buffers_have_taken_all_address_space() {
    alone(|| {
        let s = Session::new();
        set_limit(libc::RLIMIT_AS, (kibibytes("VmSize") << 10) + (256 << 20));
        let (kernel, output) = (s.kernel("kernel void k(global int *o) { *o = 7; }"), s.zeros::<i32>(1));
        while new_buffer(&s, 0, 1 << 20).is_ok() {}
        kernel.run(1, &[&output]);
        assert_eq!(output.read(), [7]);
    });
}

#[test]
fn nothing_grows_over_many_contexts_programs_and_events() {
    alone(|| {
        let cycle = |number| {
            let s = Session::new();
            assert_works(&s, number);
            (0..100).for_each(|_| _ = finished(enqueue!(clEnqueueMarkerWithWaitList(s.queue))));
        };
        let mappings = || std::fs::read_to_string("/proc/self/maps").unwrap().lines().count() as u64;
        let usage = || [kibibytes("RssAnon"), mappings(), driver_threads().len() as u64];
        use_all_threads(&Session::new());
        (0..200).for_each(cycle);
        let before = usage();
        (200..1200).for_each(cycle);
        // Each worker may yet set up its stack and heap.
        let workers = before[2];
        let allowed = [before[0] + 1024 + 256 * workers, before[1] + 8 + 4 * workers, workers];
        assert!(usage().iter().zip(allowed).all(|(&used, allowed)| used <= allowed), "{before:?} became {:?}", usage());
    });
}

#[test]
fn a_lack_of_address_space_gives_error_codes() {
    alone(|| {
        let s = Session::new();
        use_all_threads(&s);
        set_limit(libc::RLIMIT_AS, (kibibytes("VmSize") << 10) + (512 << 20));
        let mut buffers = Vec::new();
        let error = loop {
            match new_buffer(&s, 0, 32 << 20) {
                Ok(buffer) => buffers.push(buffer),
                Err(code) => break code,
            }
        };
        assert_eq!(error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        assert!(s.build("kernel void k() {}", "").err().is_none_or(|failure| failure.code == CL_OUT_OF_HOST_MEMORY));
        buffers.into_iter().for_each(|buffer| ok(cl!(clReleaseMemObject(buffer))));
        assert_works(&s, 3);
    });
}

#[test]
fn a_launch_that_cannot_have_its_memory_fails_the_next_blocking_call() {
    alone(|| {
        let s = Session::new();
        let source = "kernel void k(global int *o) {
            volatile int a[1 << 20];
            a[*o] = 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            *o = a[*o];
        }";
        let (kernel, output) = (s.kernel(source), s.zeros::<i32>(1));
        ok(set(kernel.handle, 0, output.handle));
        use_all_threads(&s);
        set_limit(libc::RLIMIT_AS, (kibibytes("VmSize") << 10) + (512 << 20));
        let event = enqueue!(clEnqueueNDRangeKernel(s.queue, kernel.handle, 1, null(), &1024, &1024)).unwrap();
        assert_eq!([cl!(clFinish(s.queue)), status(event)], [CL_OUT_OF_RESOURCES; 2]);
        assert_works(&s, 3);
    });
}

#[test]
fn commands_and_callbacks_run_when_no_thread_can_be_had() {
    const NOBODY: libc::uid_t = 65534;
    alone(|| {
        let s = Session::new();
        set_limit(libc::RLIMIT_NPROC, 1);
        // SAFETY: these take no pointers. The limit does not bind root, so this process gives up being root.
        assert!(unsafe { libc::geteuid() != 0 || libc::setuid(NOBODY) == 0 });
        use_all_threads(&s);
        assert_eq!(driver_threads().len(), 0);
    });
}

#[test]
fn threads_build_and_launch_on_one_queue() {
    let s = Session::new();
    let program = s.build("kernel void k(global int *o, int n) { o[get_global_id(0)] += n; }", "").unwrap();
    let sums = s.zeros::<i32>(96);
    let shared = [program.handle, sums.handle, s.queue].map(|handle| handle as usize);
    std::thread::scope(|scope| {
        for thread in 1..=6 {
            scope.spawn(move || {
                let [program, sums, queue] = shared.map(|address| address as *mut c_void);
                assert_works(&Session::new(), thread);
                let kernel = create!(clCreateKernel(program, c"k".as_ptr())).unwrap();
                ok(set(kernel, 0, sums) | set(kernel, 1, thread));
                (0..200).for_each(|_| _ = finished(launch(queue, kernel, 96, &[])));
            });
        }
    });
    assert_eq!(sums.read(), [200 * 21; 96]);
}
