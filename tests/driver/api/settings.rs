//! The `CRANECL_*` variables, and the records.

use super::calls::*;
use serde_json::{Value, json};

const SPIN: &str = "kernel void k(global volatile int *flags) { flags[1] = 1; while (!flags[0]) {} }";

/// The records of the one process that wrote in this folder, of one kind.
fn records(folder: &std::path::Path, kind: &str) -> Vec<Value> {
    let files = std::fs::read_dir(folder).unwrap().map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let text: String = files.collect();
    let whole_lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    whole_lines.map(|line| serde_json::from_str::<Value>(line).unwrap()).filter(|line| line["record"] == kind).collect()
}

/// Starts [`SPIN`], waits until it runs, and calls `meanwhile`. Then lets it end.
fn while_a_kernel_spins(s: &Session, meanwhile: impl FnOnce()) {
    use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
    let (flags, kernel) = ([0, 0].map(AtomicI32::new), s.kernel(SPIN));
    ok(set(
        kernel.handle,
        0,
        create!(clCreateBuffer(s.context, CL_MEM_USE_HOST_PTR, 8, from(&flags).cast_mut())).unwrap(),
    ));
    let event = launch(s.queue, kernel.handle, 1, &[]);
    while flags[1].load(SeqCst) == 0 {
        std::thread::yield_now();
    }
    meanwhile();
    flags[0].store(1, SeqCst);
    finished(event);
}

#[test]
fn nothing_is_printed_unasked() {
    let output = in_own_process(&[], || {
        let s = Session::new();
        assert!(s.build("not OpenCL C", "").is_err());
        assert_works(&s, 3);
    });
    assert_eq!(text(&output.stderr), "");
    assert_eq!(success(output), "");
}

#[test]
fn a_bad_value_is_named_with_the_valid_ones_and_the_driver_still_works() {
    let output = in_own_process(&[("CRANECL_BACKEND", "fast")], || assert_works(&Session::new(), 3));
    let expected = "cranecl: CRANECL_BACKEND is \"fast\", which is ignored: \
                    it must be one of best, avx512, avx2, cranelift, scalar, interpreter\n";
    assert_eq!(text(&output.stderr), expected);
    success(output);
}

#[test]
fn the_log_names_calls_that_fail() {
    let output = in_own_process(&[("CRANECL_LOG", "error")], || assert!(new_buffer(&Session::new(), 0, 0).is_err()));
    assert_eq!(text(&output.stderr), "cranecl: clCreateBuffer returned CL_INVALID_BUFFER_SIZE\n");
}

#[test]
fn records_survive_a_kill_and_show_the_running_kernel() {
    let folder = (!is_own_process()).then(|| tempfile::tempdir().unwrap());
    let path = folder.as_ref().map_or("", |folder| folder.path().to_str().unwrap());
    in_own_process(&[("CRANECL_RECORDS", path)], || {
        let s = Session::new();
        assert!(s.build("#error \"quoted\\\"", "-DX").is_err());
        let short = s.build("kernel void brief() {}", "").unwrap().kernel("brief");
        (0..3).for_each(|_| short.run(1, &[]));
        // SAFETY: this process exists to be killed.
        while_a_kernel_spins(&s, || _ = unsafe { libc::raise(libc::SIGKILL) });
    });
    let (builds, kernels) = (records(path.as_ref(), "build"), records(path.as_ref(), "kernel"));
    assert_eq!(builds.iter().map(|build| build["ok"].clone()).collect::<Value>(), json!([false, true, true]));
    assert_eq!(json!([builds[0]["options"], builds[0]["source"]]), json!(["-DX", "#error \"quoted\\\""]));
    assert!(builds[0]["log"].as_str().unwrap().contains("quoted"));
    let counts = kernels.iter().map(|kernel| json!([kernel["name"], kernel["launches"], kernel["running"]]));
    assert_eq!(counts.collect::<Value>(), json!([["brief", 3, 0], ["k", 1, 1]]));
    assert!(kernels[0]["nanoseconds"].as_u64() > Some(0));
}

#[test]
fn a_kernel_that_overruns_the_timeout_is_named_and_runs_on() {
    let folder = (!is_own_process()).then(|| tempfile::tempdir().unwrap());
    let path = folder.as_ref().map_or("", |folder| folder.path().to_str().unwrap());
    let output = in_own_process(&[("CRANECL_RECORDS", path), ("CRANECL_TIMEOUT", "0.05")], || {
        let path = std::env::var("CRANECL_RECORDS").unwrap();
        while_a_kernel_spins(&Session::new(), || {
            while records(path.as_ref(), "timeout").is_empty() {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        });
    });
    assert_eq!(text(&output.stderr), "cranecl: kernel \"k\" has run for more than 0.05 s (CRANECL_TIMEOUT)\n");
    assert_eq!(records(path.as_ref(), "timeout"), [json!({"record": "timeout", "kernel": "k", "seconds": 0.05})]);
    success(output);
}

#[test]
fn the_log_can_map_code_to_kernels_for_perf() {
    let output = in_own_process(&[("CRANECL_LOG", "perf")], || {
        Session::new().build("kernel void mapped() {}", "").unwrap().kernel("mapped").run(1, &[]);
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let map = std::fs::read_to_string(&path).unwrap();
        std::fs::remove_file(path).unwrap();
        let [start, bytes, name] = map.lines().last().unwrap().split(' ').collect::<Vec<_>>()[..] else {
            panic!("{map}")
        };
        assert!([start, bytes].iter().all(|number| u64::from_str_radix(number, 16).unwrap() > 0) && name == "mapped");
    });
    assert_eq!(text(&output.stderr), "");
}
