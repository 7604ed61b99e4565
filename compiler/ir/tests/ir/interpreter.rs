use crate::verified;
use cranecl_ir::*;
use std::cell::RefCell;

fn call(text: &str, arguments: &[Vec<u64>]) -> Result<Vec<Vec<u64>>, Trap> {
    let module = verified(text);
    let data = ConstantData::new(&module).unwrap();
    // SAFETY: these functions touch only their own memory.
    unsafe { Interpreter::new(&module, data.addresses()).call(module.function_named("f").unwrap(), arguments) }
}

/// Runs `@k(buffer)` with each group on a thread of its own.
fn launch(text: &str, groups: u64, group_size: u64, buffer: &mut [u64]) {
    let (module, addresses) = (&verified(text), &SecondaryMap::new());
    let range =
        &NdRange { dimensions: 1, offset: [0; 3], global: [groups * group_size, 1, 1], local: [group_size, 1, 1] };
    let (kernel, arguments) = (module.function_named("k").unwrap(), &[vec![buffer.as_mut_ptr() as u64]]);
    std::thread::scope(|scope| {
        for group in 0..groups {
            // SAFETY: the kernels stay within the buffer.
            let run = move || unsafe {
                Interpreter::new(module, addresses).run_group(kernel, range, [group, 0, 0], arguments)
            };
            scope.spawn(move || run().unwrap());
        }
    });
}

#[test]
fn block_parameters_change_all_at_once() {
    let fibonacci = "function @f(n: i32) -> i64 {
        jump loop(n, 0:i64, 1:i64)
    loop(left: i32, a: i64, b: i64):
        sum: i64 = add a, b
        next: i32 = sub left, 1
        done: bool = eq left, 0:i32
        branch done, end, loop(next, b, sum)
    end:
        return a
    }";
    assert_eq!(call(fibonacci, &[vec![50]]).unwrap(), [[12_586_269_025]]);
}

#[test]
fn vectors_calls_and_variables() {
    let text = "function @double(x: i8) -> i8 {
        variable unwritten: i8
        old: i8 = get unwritten
        set unwritten, x
        y: i8 = add x, x
        z: i8 = add y, old
        return z
    }
    function @whole(x: i8x4) -> i32 {
        word: i32 = bitcast x
        return word
    }
    function @f(x: i8x4) -> i32, i8x4, i64, i8x4 {
        slot s bytes 5 align 1
        doubled: i8x4 = call_each_lane @double(x)
        word: i32 = call @whole(doubled)
        odds: i8x4 = odds doubled, 9
        small: boolx4 = ult odds, 9:i8x4
        bits: i64 = mask_bits small
        p: ptr.private = slot_address s
        chosen: i8x4 = select small, x, 7
        store p, chosen
        q: ptr.private = pointer_add p, 1
        shifted: i8x4 = load q
        return word, odds, bits, shifted
    }";
    let expected = [vec![0x0206_0402], vec![4, 2, 9, 9], vec![0b11], vec![2, 7, 7, 0]];
    assert_eq!(call(text, &[vec![1, 2, 3, 129]]).unwrap(), expected);
}

#[test]
fn what_cannot_run_traps() {
    assert_eq!(call("function @f()", &[]), Err(Trap::Undefined("f".into())));
    assert_eq!(call("function @f(i32x2) {\nreturn\n}", &[vec![1]]), Err(Trap::BadArguments("f".into())));
    assert_eq!(call("function @f() {\nunreachable\n}", &[]), Err(Trap::Unreachable(None)));
    assert_eq!(
        call("function @f() {\nslot s bytes 18446744073709551615 align 8\nreturn\n}", &[]),
        Err(Trap::OutOfMemory)
    );
}

#[test]
fn a_barrier_in_a_callee_waits_for_all_that_have_not_returned() {
    let text = "function @wait() {
        barrier.work_group 2
        return
    }
    kernel @k(buffer: ptr.global) {
        id: i64 = local_id.0
        offset: i64 = mul id, 8
        own: ptr.global = pointer_add buffer, offset
        store own, offset
        last: bool = eq id, 3:i64
        branch last, end, shift
    shift:
        call @wait()
        next: ptr.global = pointer_add own, 8
        x: i64 = load next
        call @wait()
        store own, x
        jump end
    end:
        return
    }";
    let mut buffer = [1; 4];
    launch(text, 1, 4, &mut buffer);
    assert_eq!(buffer, [8, 16, 24, 24]);
}

#[test]
fn work_items_that_wait_for_later_ones_get_their_turn() {
    for read in ["load.volatile", "atomic.load.acquire.device"] {
        let text = format!(
            "kernel @k(turn: ptr.global) {{
                id: i64 = global_id.0
                jump wait
            wait:
                now: i64 = {read} turn
                mine: bool = eq now, id
                branch mine, pass, wait
            pass:
                old: i64 = atomic.sub.release.device turn, 1:i64
                return
            }}"
        );
        let mut turn = [7];
        launch(&text, 2, 4, &mut turn);
        assert_eq!(turn, [u64::MAX]);
    }
}

#[test]
fn atomics_lose_no_update_between_threads() {
    let text = "kernel @k(total: ptr.global) {
        old: i32 = atomic.add.relaxed.device total, 3:i32
        return
    }";
    let mut total = [0];
    launch(text, 4, 50_000, &mut total);
    assert_eq!(total, [600_000]);
}

#[test]
fn ids_follow_the_range_and_printf_reaches_the_sink() {
    let tag = printf::Tag { kind: printf::Kind::Unsigned, lane_bytes: 8, lanes: 1 }.bits();
    let module = verified(&format!(
        r#"global @format constant bytes 5 align 1 = "256c7520"
        kernel @k() {{
            slot packed bytes 24 align 8
            x: i64 = global_id.0
            z: i64 = global_id.2
            id: i64 = add x, z
            words: i64x3 = build 24, {tag}, id
            p: ptr.private = slot_address packed
            store p, words
            format: ptr.constant = global_address @format
            status: i32 = printf format, p
            return
        }}"#
    ));
    let data = ConstantData::new(&module).unwrap();
    let range = NdRange { dimensions: 3, offset: [100, 0, 1000], global: [4, 1, 6], local: [2, 1, 2] };
    let output = RefCell::new(String::new());
    let sink = |text: &[u8]| {
        output.borrow_mut().push_str(str::from_utf8(text).unwrap());
        true
    };
    let mut interpreter = Interpreter::new(&module, data.addresses()).printing_to(&sink);
    // SAFETY: the kernel touches only its own memory.
    unsafe { interpreter.run_group(FunctionId::new(0), &range, [1, 0, 2], &[]) }.unwrap();
    assert_eq!(output.take(), "1106 1107 1107 1108 ");
}
