use crate::half_reference::to_half;
use crate::lanes::Ty::*;
use crate::lanes::{SCALARS, WIDTHS, check, from_bytes, inputs, suffix, to_bytes};
use crate::program::{address, build, line, run};

const LANES: usize = 80;

/// Moves the second vector after the first element through every address space, and gives the result's lanes.
fn relay(element: &str, load: &str, store: &str, input: &mut [u8]) -> Vec<u8> {
    let source = format!(
        "kernel void test(global {element} *out, constant {element} *in, global {element} *spare) {{
            local {element} shared[{LANES}] __attribute__((aligned(128)));
            {element} own[{LANES}] __attribute__((aligned(128)));
            generic {element} *anywhere = spare;
            {store}({load}(1, in + 1), 2, shared);
            {store}({load}(2, shared), 0, own);
            {store}({load}(0, own), 1, anywhere);
            {store}({load}(1, anywhere), 3, spare);
            {store}({load}(3, spare), 2, out + 1);
        }}"
    );
    let (mut output, mut spare) = (vec![0; input.len()], vec![0u8; input.len()]);
    run(&build(&source), line(1, 1), &[address(&mut output), address(input), address(&mut spare)]);
    output
}

fn relayed(lanes: &[u64], width: usize, stride: usize) -> Vec<u64> {
    let mut wanted = vec![0; LANES];
    wanted[1 + 2 * stride..][..width].copy_from_slice(&lanes[1 + stride..][..width]);
    wanted
}

#[test]
fn vectors_move_between_all_spaces_and_touch_nothing_else() {
    let lanes: Vec<_> = (1..=LANES as u64).collect();
    for (ty, width) in SCALARS.into_iter().flat_map(|ty| WIDTHS[1..].iter().map(move |&width| (ty, width))) {
        let (load, store) = (format!("vload{width}"), format!("vstore{width}"));
        let output = relay(&ty.to_string(), &load, &store, &mut to_bytes(ty, &lanes));
        assert_eq!(from_bytes(ty, &output), relayed(&lanes, width, width), "{ty}{width}");
    }
}

#[test]
fn aligned_halves_give_three_lanes_the_room_of_four() {
    let lanes: Vec<_> = (1..=LANES).map(|n| to_half(n as f64, "")).collect();
    for (aligned, width) in ["", "a"].into_iter().flat_map(|aligned| WIDTHS.map(|width| (aligned, width))) {
        let stride = if (aligned, width) == ("a", 3) { 4 } else { width };
        let [load, store] = ["vload", "vstore"].map(|name| format!("{name}{aligned}_half{}", suffix(width)));
        let output = relay("half", &load, &store, &mut to_bytes(Ushort, &lanes));
        assert_eq!(from_bytes(Ushort, &output), relayed(&lanes, width, stride), "{load}");
    }
}

#[test]
fn group_copies_gather_and_scatter() {
    for (ty, width) in SCALARS.into_iter().flat_map(|ty| WIDTHS.map(|width| (ty, width))) {
        let vector = ty.with_width(width);
        let source = format!(
            "kernel void test(global {vector} *out, global const {vector} *in) {{
                local {vector} shared[14];
                prefetch(in, 21);
                event_t event = async_work_group_strided_copy(shared, in, 7, 3, 0);
                event = async_work_group_copy(shared + 7, in + 1, 7, event);
                wait_group_events(1, &event);
                event_t events[2] = {{ async_work_group_copy(out, shared + 7, 7, 0),
                                       async_work_group_strided_copy(out + 7, shared, 7, 2, 0) }};
                wait_group_events(2, (generic event_t *)events);
            }}"
        );
        let size = width.next_power_of_two() * ty.bits() as usize / 8;
        let element = |index: usize| vec![index as u8 + 1; size];
        let mut input: Vec<_> = (0..21).flat_map(element).collect();
        let mut output = vec![0u8; input.len()];
        run(&build(&source), line(3, 3), &[address(&mut output), address(&mut input)]);
        let scattered = (0..7).flat_map(|index| [element(3 * index), vec![0; size]]);
        assert_eq!(output, (1..8).map(element).chain(scattered).flatten().collect::<Vec<_>>(), "{vector}");
    }
}

#[test]
fn block_copies_follow_their_pitches() {
    const BYTES: usize = 1024;
    // Lines of 15 bytes and of 35 end on each side of what is moved at once.
    for (element, planes) in [(3, 1), (7, 1), (7, 2)] {
        let (shape, gather, scatter) = if planes == 1 {
            ("2D2D", "5, 4, 8, 5", "5, 4, 5, 6")
        } else {
            ("3D3D", "5, 4, 2, 8, 40, 5, 21", "5, 4, 2, 5, 21, 6, 30")
        };
        let source = format!(
            "kernel void test(global uchar *out, global const uchar *in) {{
                local uchar shared[{BYTES}];
                event_t event = async_work_group_copy_{shape}(shared, 1, in, 2, {element}, {gather}, 0);
                async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
                event = async_work_group_copy_{shape}(out, 3, shared, 1, {element}, {scatter}, event);
                wait_group_events(1, &event);
            }}"
        );
        let mut input = Vec::from_iter((0..BYTES).map(|index| (index % 255) as u8 + 1));
        let (mut output, mut wanted) = (vec![0; BYTES], vec![0; BYTES]);
        for (plane, row) in (0..planes).flat_map(|plane| (0..4).map(move |row| (plane, row))) {
            let (from, to) = (2 + 40 * plane + 8 * row, 3 + 30 * plane + 6 * row);
            wanted[to * element..][..5 * element].copy_from_slice(&input[from * element..][..5 * element]);
        }
        run(&build(&source), line(3, 3), &[address(&mut output), address(&mut input)]);
        assert_eq!(output, wanted, "{shape} of {element} bytes");
    }
}

#[test]
fn a_pointer_to_another_type_keeps_its_address_space() {
    for pointee in ["void", "ushort"] {
        let load = format!("vload_half(i, (global {pointee} *)as)");
        check(Float, &load, 1, &inputs(&[Half], 0), |x| Float.lane(Half.number(x[0])));
    }
}
