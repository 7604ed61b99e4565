use super::*;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::mpsc;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);
const OUT_OF_ORDER: QueueMode = QueueMode { out_of_order: true, profiling: false };

fn queue(mode: QueueMode) -> Arc<Queue> {
    Queue::new(Context::new(None), Device::cpu(), mode)
}

fn call(queue: &Arc<Queue>, after: &[Arc<Event>], function: impl FnOnce() + Send + 'static) -> Arc<Event> {
    queue.enqueue(Command::call(function, Vec::new()), after, Ordering::default())
}

#[test]
fn a_command_that_nobody_flushes_or_waits_for_still_runs() {
    let queue = queue(QueueMode::default());
    for pause in [0, 0, 10] {
        std::thread::sleep(Duration::from_millis(pause));
        let (sender, receiver) = mpsc::channel();
        call(&queue, &[], move || sender.send(pause).unwrap());
        assert_eq!(receiver.recv_timeout(PATIENCE), Ok(pause));
    }
}

#[test]
fn a_chain_of_a_million_commands_runs_in_order_across_queues() {
    let queues = [queue(QueueMode::default()), queue(OUT_OF_ORDER)];
    let (gate, count) = (Event::user(), Arc::new(AtomicU64::new(0)));
    let last = (0..1_000_000).fold(gate.clone(), |previous, number| {
        let count = count.clone();
        let step = move || _ = count.compare_exchange(number, number + 1, SeqCst, SeqCst);
        call(&queues[number as usize / 1000 % 2], &[previous], step)
    });
    assert_eq!((last.status(), count.load(SeqCst)), (Ok(Stage::Queued), 0));
    gate.set(Ok(())).unwrap();
    assert_eq!((last.wait(), count.load(SeqCst)), (Ok(()), 1_000_000));
}

#[test]
fn failure_passes_down_a_long_chain_and_leaves_the_queue_usable() {
    let (queue, gate, count) = (queue(QueueMode::default()), Event::user(), Arc::new(AtomicU64::new(0)));
    let add = |after: &[Arc<Event>]| {
        let count = count.clone();
        call(&queue, after, move || _ = count.fetch_add(1, SeqCst))
    };
    let last = (0..100_000).fold(add(std::slice::from_ref(&gate)), |_, _| add(&[]));
    gate.set(Err(-5)).unwrap();
    assert_eq!(gate.set(Ok(())), Err(Error::NotAllowed));
    assert_eq!((gate.wait(), last.wait()), (Err(Failure::User(-5)), Err(Failure::Prerequisite)));
    assert_eq!((add(&[last]).wait(), count.load(SeqCst)), (Err(Failure::Prerequisite), 0));
    assert_eq!((add(&[]).wait(), queue.finish(), count.load(SeqCst)), (Ok(()), Ok(()), 1));
}

#[test]
fn dropping_an_unset_user_event_fails_its_dependants() {
    let event = call(&queue(QueueMode::default()), &[Event::user()], || {});
    assert_eq!(event.wait(), Err(Failure::Prerequisite));
}

#[test]
fn only_barriers_hold_back_an_out_of_order_queue() {
    let (queue, gate) = (queue(OUT_OF_ORDER), Event::user());
    let fence = |precedes_all| queue.enqueue(Command::nothing(), [], Ordering { follows_all: true, precedes_all });
    call(&queue, std::slice::from_ref(&gate), || {});
    let marker = fence(false);
    assert_eq!(call(&queue, &[], || {}).wait(), Ok(()));
    fence(true);
    let last = call(&queue, &[], || {});
    assert_eq!([marker.status(), last.status()], [Ok(Stage::Queued), Ok(Stage::Queued)]);
    gate.set(Ok(())).unwrap();
    queue.finish().unwrap();
    assert_eq!([marker.status(), last.status()], [Ok(Stage::Complete), Ok(Stage::Complete)]);
}

#[test]
fn an_out_of_order_queue_forgets_finished_commands() {
    let queue = queue(OUT_OF_ORDER);
    for _ in 0..1000 {
        call(&queue, &[], || {}).wait().unwrap();
    }
    assert!(lock(&queue.state).frontier.len() < 50);
}

#[test]
fn a_waiter_does_not_take_on_a_command_that_it_does_not_need() {
    let queue = queue(OUT_OF_ORDER);
    let (sender, receiver) = mpsc::channel();
    let (report, verdict) = mpsc::channel();
    call(&queue, &[], move || report.send(receiver.recv_timeout(PATIENCE)).unwrap());
    call(&queue, &[], || {}).wait().unwrap();
    sender.send(()).unwrap();
    assert_eq!(verdict.recv(), Ok(Ok(())));
}

#[test]
fn a_callback_may_need_a_lock_that_the_waiter_holds() {
    let (gate, guarded) = (Event::user(), Arc::new(Mutex::new(())));
    let event = call(&queue(QueueMode::default()), std::slice::from_ref(&gate), || {});
    let (sender, receiver) = mpsc::channel();
    let held = lock(&guarded);
    for stage in [Stage::Complete, Stage::Submitted, Stage::Running] {
        let (sender, guarded) = (sender.clone(), guarded.clone());
        event.on(stage, move |status| sender.send((status, drop(lock(&guarded))).0).unwrap());
    }
    gate.set(Ok(())).unwrap();
    event.wait().unwrap();
    drop((held, sender));
    assert_eq!(receiver.iter().collect::<Vec<_>>(), [Stage::Submitted, Stage::Running, Stage::Complete].map(Ok));
}
