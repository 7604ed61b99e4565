//! Races within a family, and between a family and the host's commands.

use super::*;
use crate::checks::{checked, headlines};
use std::collections::BTreeSet;

#[test]
fn just_the_marked_lines_are_reported() {
    let source = include_str!("races.cl");
    let mark = |(number, line): (u32, &'static str)| Some((number, line.split_once("// ")?.1.split_once(": ")?));
    let marks = Vec::from_iter((1..).zip(source.lines()).filter_map(mark));
    for backend in BACKENDS.into_iter().chain([""]) {
        let output = checked("races", &[("CRANECL_BACKEND", backend)], |cl| {
            let program = cl.build(source, "-cl-std=CL2.0").unwrap();
            for name in source.split("\nKERNEL(").skip(1).filter_map(|rest| rest.split(')').next()) {
                let [out, more] = [(); 2].map(|()| cl.zeros::<i32>(128));
                with_default_queue(cl, |_| program.kernel(name).run(Range::groups(2, 32), &[&out, &more]));
            }
        });
        let mark_of = |headline: &String| {
            marks.iter().position(|(number, (severity, words))| {
                headline.starts_with(&format!("program.cl:{number}:"))
                    && headline.contains(&format!(" {severity}: races: "))
                    && headline.contains(words)
            })
        };
        let found = BTreeSet::from_iter(headlines(&output).iter().map(mark_of));
        let is_right = found == (0..marks.len()).map(Some).collect();
        assert!(is_right || is_own_process(), "on {backend:?}: {found:?}\n{}", text(&output.stderr));
    }
}

#[test]
fn groups_of_one_are_told_apart() {
    let source = "kernel void k(global int *out) {
        out[get_global_id(0)] = 1;
        if (get_global_id(0) == 0)
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, ndrange_1D(1), ^{ out[1]++; });
    }";
    let found = headlines(&checked("races", &[], |cl| {
        with_default_queue(cl, |_| kernel(cl, source, "").run(Range::groups(1024, 1), &[&cl.zeros::<i32>(1024)]));
    }));
    assert!(!found.is_empty() && found.iter().all(|line| line.contains("the parent kernel")), "{found:#?}");
}

#[test]
fn the_hosts_commands_meet_the_bytes_that_children_touch() {
    let source = "kernel void k(global int *out) { LATER(ndrange_1D(1), ^{ out[1] = 1; }); }";
    for (index, reports) in [(0, 0), (1, 1)] {
        let found = headlines(&checked("api", &[], |cl| {
            let (kernel, out, other) = (kernel(cl, source, ""), cl.zeros::<i32>(2), new_queue(cl, 0));
            ok(cl!(clFinish(cl.queue)));
            with_default_queue(cl, |_| {
                ok(set(kernel.handle, 0, out.handle));
                let event = launch(cl.queue, kernel.handle, 1, &[]).unwrap();
                ok(cl!(clEnqueueFillBuffer(other, out.handle, from(&[0]), 4, 4 * index, 4, 0, null(), null_mut())));
                [cl.queue, other].into_iter().for_each(|queue| ok(cl!(clFinish(queue))));
                ok(cl!(clReleaseEvent(event)));
            });
            ok(cl!(clReleaseCommandQueue(other)));
        }));
        let is_right = found.len() == reports && found.iter().all(|line| line.contains("no event between them"));
        assert!(is_right || is_own_process(), "{found:#?}");
    }
}
