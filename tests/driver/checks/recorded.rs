//! Faults in command buffers and semaphores. Their own tests show that correct uses are not reported.

use super::*;
use crate::api::recording::*;

#[track_caller]
fn assert_reports(expected: &[&str], body: impl FnOnce(&Session)) {
    let mut errors = headlines(&checked("all", &[], body));
    errors.retain(|line| line.contains(": error: "));
    let is_as_expected =
        errors.len() == expected.len() && errors.iter().zip(expected).all(|(line, part)| line.contains(part));
    assert!(is_as_expected, "{errors:#?}");
}

#[test]
fn recorded_commands_with_no_sync_point_between_them_are_found_on_any_queue() {
    assert_reports(&["kernel 'k' (argument 'p') writes memory that a transfer writes"], |s| {
        let (kernel, data) = (s.kernel(APPEND), s.zeros::<i32>(1));
        let recording = Recording::new(s, &[new_queue(s, UNORDERED)], 0).unwrap();
        recording.fill(null_mut(), data.handle, 1, &[]).unwrap();
        recording.append(null_mut(), kernel.handle, data.handle, 2, &[]);
        ok(recording.finalise());
        finished(recording.replay(&[s.queue], &[]));
    });
}

#[test]
fn a_replay_is_checked_against_other_queues_and_its_kernels_as_they_run() {
    assert_reports(&["with no event between them", "error: memory: "], |s| {
        let [data, short] = [(); 2].map(|()| s.zeros::<i32>(1));
        let (queue, recording) = (new_queue(s, 0), Recording::new(s, &[s.queue], 0).unwrap());
        recording.fill(null_mut(), data.handle, 1, &[]).unwrap();
        ok(recording.finalise());
        let replays = [s.queue, queue].map(|queue| recording.replay(&[queue], &[]));
        replays.into_iter().for_each(|replay| _ = finished(replay));
        let (stray, recording) =
            (s.kernel("kernel void k(global int *p) { p[1] = 0; }"), Recording::new(s, &[s.queue], 0).unwrap());
        ok(short.set(&stray, 0));
        recording.launch(null_mut(), stray.handle, 1, &[]).unwrap();
        recording.run();
    });
}

#[test]
fn a_semaphore_must_be_signalled_and_waited_for_in_turn() {
    assert_reports(&["signalled twice", "waited for twice"], |s| {
        let semaphore = Semaphore::new(s, &Semaphore::BINARY).unwrap();
        (0..2).for_each(|_| _ = semaphore.signal(s.queue, &[]).unwrap());
        (0..4).for_each(|_| _ = semaphore.wait(s.queue, &[]).unwrap());
    });
}
