//! `--trace` and `CRANECL_TRACE`.

use super::*;
use crate::api::calls::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

struct Trace(Vec<Value>);

impl Trace {
    fn read(file: &Path) -> Self {
        let mut whole: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        Self(serde_json::from_value(whole["traceEvents"].take()).unwrap())
    }

    fn of_phase(&self, phase: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |event| event["ph"] == phase)
    }

    fn named(&self, name: &str) -> Vec<&Value> {
        self.of_phase("X").filter(|slice| slice["name"] == name).collect()
    }

    /// The one slice that an event lies in.
    fn around(&self, event: &Value) -> &str {
        let number = |value: &Value| value.as_f64().unwrap();
        let holds = |slice: &&Value| {
            (&slice["pid"], &slice["tid"]) == (&event["pid"], &event["tid"])
                && (0.0..number(&slice["dur"])).contains(&(number(&event["ts"]) - number(&slice["ts"])))
        };
        let [slice] = Vec::from_iter(self.of_phase("X").filter(holds)).try_into().unwrap();
        slice["name"].as_str().unwrap()
    }

    fn arrows(&self) -> BTreeSet<(&str, &str)> {
        let arrow = |start: &Value| {
            let [end] = Vec::from_iter(self.of_phase("f").filter(|end| end["id"] == start["id"])).try_into().unwrap();
            assert!(start["ts"].as_f64() < end["ts"].as_f64());
            (self.around(start), self.around(end))
        };
        self.of_phase("s").map(arrow).collect()
    }
}

/// A fill waits for a user event and a kernel for the fill. On another queue, a barrier follows two commands.
fn enqueue_graph() {
    let cl = &Session::new();
    let (kernel, buffer) = (cl.kernel("kernel void k(global int *p) { p[get_global_id(0)]++; }"), cl.zeros::<i32>(64));
    let (other, mut results) = (cl.zeros::<i32>(2), [0_i32; 64]);
    let unordered =
        create!(clCreateCommandQueue(cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)).unwrap();
    let (gate, mut filled) = (create!(clCreateUserEvent(cl.context)).unwrap(), null_mut());
    let codes = [
        buffer.set(&kernel, 0),
        cl!(clEnqueueFillBuffer(cl.queue, buffer.handle, from(&[6]), 4, 0, 256, 1, &gate, &mut filled)),
        cl!(clEnqueueNDRangeKernel(unordered, kernel.handle, 1, null(), &64, &16, 1, &filled, null_mut())),
        cl!(clEnqueueWriteBuffer(unordered, other.handle, CL_TRUE, 0, 8, from(&[1, 2]), 0, null(), null_mut())),
        cl!(clEnqueueBarrierWithWaitList(unordered, 0, null(), null_mut())),
        cl!(clSetUserEventStatus(gate, CL_COMPLETE)),
        cl!(clEnqueueReadBuffer(
            unordered,
            buffer.handle,
            CL_TRUE,
            0,
            256,
            results.as_mut_ptr().cast(),
            0,
            null(),
            null_mut()
        )),
    ];
    assert_eq!((codes, results), ([CL_SUCCESS; 7], [7; 64]));
    // Untraced, these are so brief that they would get no event.
    for _ in 0..3 {
        assert_eq!(
            cl!(clEnqueueNDRangeKernel(cl.queue, kernel.handle, 1, null(), &1, null(), 0, null(), null_mut())),
            0
        );
        assert_eq!(cl!(clFinish(cl.queue)), CL_SUCCESS);
    }
    assert!(cl.build("error", "-D 'A=\"\\'").is_err());
    // SAFETY: the call takes no pointers.
    unsafe { libc::raise(libc::SIGKILL) };
}

#[test]
fn builds_commands_and_dependencies_of_killed_processes_are_traced() {
    if is_own_process() {
        in_own_process(&[], enqueue_graph);
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("trace.json"), "earlier").unwrap();
    success(run_own_process(folder.path(), &["--trace", "trace.json"], r#"cd /; "$@" & "$@"; wait"#));
    let trace = Trace::read(&folder.path().join("trace.json"));
    let arrows = [
        ("user event", "fill buffer"),
        ("fill buffer", "k"),
        ("k", "barrier"),
        ("write buffer", "barrier"),
        ("barrier", "read buffer"),
    ];
    assert_eq!((trace.arrows(), trace.of_phase("s").count()), (arrows.into(), 10));
    assert_eq!(BTreeSet::from_iter(trace.named("k").iter().map(|launch| launch["pid"].as_u64())).len(), 2);
    assert_eq!(["k", "build", "read buffer"].map(|name| trace.named(name).len()), [8, 4, 2]);
    assert!(trace.of_phase("X").any(|slice| slice["name"].as_str().unwrap().ends_with(" code for k")));
    let (launch, build) = (&trace.named("k")[0]["args"], &trace.named("build")[0]["args"]);
    assert_eq!([&launch["global_size"], &launch["local_size"]], [&json!([64]), &json!([16])]);
    assert_eq!(*build, json!({ "ok": true, "options": "", "kernels": ["k"] }));
    assert_eq!(trace.named("read buffer")[0]["args"]["bytes"], 256);
}

#[test]
fn the_variable_adds_to_a_trace_and_spares_any_other_file() {
    if is_own_process() {
        in_own_process(&[], enqueue_graph);
    }
    let folder = tempfile::tempdir().unwrap();
    let [trace, other] = ["trace.json", "notes"].map(|name| folder.path().join(name));
    std::fs::write(&other, "my own notes").unwrap();
    let complaints = [&trace, &trace, &other].map(|file| {
        text(&output_of(own_process_command("0").env("CRANECL_TRACE", file)).stderr).matches("cannot write").count()
    });
    assert_eq!((complaints, Trace::read(&trace).named("barrier").len()), ([0, 0, 1], 2));
    assert_eq!(std::fs::read(other).unwrap(), b"my own notes");
}

#[test]
fn replays_and_semaphores_are_traced_command_by_command() {
    use crate::api::recording::{APPEND, Recording, Semaphore};
    let file = tempfile::tempdir().unwrap();
    let file = file.path().join("trace.json");
    success(in_own_process(&[("CRANECL_TRACE", file.to_str().unwrap())], || {
        let s = &Session::new();
        let (kernel, data, semaphore) =
            (s.kernel(APPEND), s.zeros::<i32>(1), Semaphore::new(s, &Semaphore::BINARY).unwrap());
        let recording = Recording::new(s, &[s.queue], 0).unwrap();
        recording.fill(null_mut(), data.handle, 1, &[]).unwrap();
        recording.append(null_mut(), kernel.handle, data.handle, 2, &[]);
        recording.run();
        recording.replay(&[], &[]).unwrap();
        semaphore.signal(s.queue, &[]).unwrap();
        finished(semaphore.wait(new_queue(s, 0), &[]));
    }));
    let trace = Trace::read(&file);
    let arrows = [
        ("start of command buffer", "fill buffer"),
        ("fill buffer", "k"),
        ("k", "end of command buffer"),
        ("signal semaphores", "wait for semaphores"),
    ];
    assert_eq!((trace.arrows(), trace.named("k").len()), (arrows.into(), 2));
}
