//! `CRANECL_SHUFFLE`.

use super::*;

const SHUFFLED: (&str, &str) = ("CRANECL_SHUFFLE", "7");

/// What a program prints under two runs of one seed, and under another seed.
fn assert_seed_decides(program: impl Fn(&Session) -> Vec<u32>) {
    let [first, again, other] = ["7", "7", "8"].map(|seed| {
        success(in_own_process(&[("CRANECL_SHUFFLE", seed)], || {
            let mut order = program(&Session::new());
            println!("{order:?}");
            assert!(!order.is_sorted());
            order.sort();
            assert!(order.iter().copied().eq(0..order.len() as u32));
        }))
    });
    assert!(first == again && first != other, "{first}{again}{other}");
}

#[test]
fn reliance_on_the_order_of_groups_fails() {
    // So few work-items run on one thread, in rising order.
    let source = "kernel void k(global int *sums) { int i = get_global_id(0); sums[i + 1] = ((volatile global int *)sums)[i] + 1; }";
    let program = |s: &Session| {
        let sums = s.zeros::<i32>(17);
        s.kernel(source).run(Range::groups(16, 1), &[&sums]);
        assert_eq!(sums.read()[16], 16);
    };
    with(&[("CRANECL_THREADS", "1")], program);
    let output = in_own_process(&[SHUFFLED], || program(&Session::new()));
    assert!(!output.status.success() && text(&output.stderr).contains("right: 16"));
}

#[test]
fn the_seed_decides_the_order_of_groups() {
    assert_seed_decides(|s| {
        // It can't tell where groups end, so it would otherwise run straight through them.
        let source = "kernel void k(global uint *next, global uint *order) { order[get_global_id(1) * 6 + get_global_id(0)] = (*next)++; }";
        let order = s.zeros::<u32>(30);
        s.kernel(source).run(Range::new(&[6, 5]).local(&[1, 1]), &[&s.zeros::<u32>(1), &order]);
        order.read()
    });
}

#[test]
fn the_seed_decides_the_order_of_unordered_commands() {
    assert_seed_decides(|s| {
        let kernel =
            s.kernel("kernel void k(global uint *next, global uint *order, uint me) { order[me] = (*next)++; }");
        let (next, order) = (s.zeros::<u32>(1), s.zeros::<u32>(24));
        let queues = [s.queue, new_queue(s, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)];
        ok(next.set(&kernel, 0) | order.set(&kernel, 1));
        let events = Vec::from_iter((0..24).map(|me: u32| {
            ok(me.set(&kernel, 2));
            let queue = queues[me as usize / 12];
            launch(queue, kernel.handle, 1, &[]).inspect(|_| ok(cl!(clFlush(queue)))).unwrap()
        }));
        ok(cl!(clWaitForEvents(24, events.as_ptr())));
        let order = order.read();
        assert!(order[..12].is_sorted() && !order[12..].is_sorted());
        order
    });
}

#[test]
fn a_kernel_whose_groups_wait_for_earlier_ones_is_named_and_ends() {
    const SOURCE: &str = "kernel void k(global int *done, int has_tickets) {
        int me = has_tickets ? atomic_inc(done + 1) : get_group_id(0);
        while (atomic_or(done, 0) != me) {}
        atomic_inc(done);
    }";
    let [by_ticket, by_id] = [1, 0].map(|has_tickets| {
        with(&[SHUFFLED], |s| {
            let kernel = s.kernel(SOURCE);
            for _ in 0..2 {
                let done = s.zeros::<i32>(2);
                kernel.run(Range::groups(40, 1), &[&done, &has_tickets]);
                assert_eq!(done.read()[0], 40);
            }
        })
    });
    assert_eq!(by_ticket, "");
    assert_eq!(by_id.matches(r#"a work-group of kernel "k" seems to wait for another"#).count(), 1, "{by_id}");
}

#[test]
fn commands_run_however_the_application_waits() {
    with(&[SHUFFLED], |s| {
        let (kernel, witness) = (s.kernel("kernel void k(global int *o) { ++*o; }"), Witness::new());
        let count = std::sync::atomic::AtomicI32::new(0);
        ok(Pointer(count.as_ptr()).set(&kernel, 0));
        let start = |after: &[cl_event]| launch(s.queue, kernel.handle, 1, after).unwrap();

        let polled = start(&[]);
        while status(polled) != CL_COMPLETE {}
        ok(cl!(clSetEventCallback(start(&[]), CL_COMPLETE, Some(Witness::on_event), witness.data(5))));
        assert_eq!(witness.next(), 5);
        let gate = user_event(s);
        let (gated, gate) = (start(&[gate]), gate as usize);
        std::thread::spawn(move || ok(cl!(clSetUserEventStatus(gate as cl_event, CL_COMPLETE))));
        finished(Ok(gated));
        (0..3000).for_each(|_| ok(cl!(clReleaseEvent(start(&[])))));
        ok(cl!(clFlush(s.queue)));
        while count.load(std::sync::atomic::Ordering::Acquire) < 3003 {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    });
}
