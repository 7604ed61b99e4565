//! Children under checking, coverage, the timeline and stand-in devices.

use super::*;
use crate::checks::{checked, headlines};
use crate::stand_ins::{profile, with};

#[test]
fn correct_kernels_get_no_report() {
    let output = checked("all", &[], |cl| {
        runs_the_samples(cl, &from_source(cl));
        runs_the_samples(cl, &from_module(cl, "-O0"));
    });
    assert_eq!(headlines(&output), [""; 0]);
    success(output);
}

#[test]
fn children_are_checked() {
    let source = "typedef struct { global int *place; } Holder;
    kernel void k(global int *out, global int *fresh) {
        global int *middle = out + 4;
        Holder holder = {out};
        fresh[0] = 1;
        LATER(ndrange_1D(1), ^{ middle[-4] = middle[4]; });
        LATER(ndrange_1D(1), ^{ LATER(ndrange_1D(1), ^{ holder.place[8] = 1; }); });
        LATER(ndrange_1D(2), ^{ out[1] = get_global_id(0); });
        LATER(ndrange_1D(1), ^{ out[2] = fresh[0]; out[3] = fresh[1]; });
        LATER(ndrange_1D(1), ^(local void *p) { ((local int *)p)[2] = 1; }, 8);
        clk_event_t made[1];
        LATER(ndrange_1D(1), 0, 0, &made[0], ^{});
        out[4] = LATER(ndrange_1D(1), 2, made, 0, ^{});
        capture_event_profiling_info(made[0], CLK_PROFILING_COMMAND_EXEC_TIME, out + 6);
    }";
    let output = checked("all", &[], |cl| {
        let (out, fresh) = (cl.zeros::<i32>(8), new_buffer(cl, 0, 8).unwrap());
        with_default_queue(cl, |_| kernel(cl, source, "").run(1, &[&out, &fresh]));
        ok(cl!(clReleaseMemObject(fresh)));
    });
    let mut found = headlines(&output);
    found.sort_by_key(|line| line.split(':').nth(1).and_then(|number| number.parse::<u32>().ok()));
    let expected = [
        (7, "offset 32 of the argument 'middle', which has 32 bytes"),
        (8, "offset 32 of the allocation"),
        (9, "races"),
        (10, "'fresh'"),
        (11, "offset 8 of the argument 'local memory 1'"),
        (14, "'made'"),
        (15, "offset 32 of the argument 'out'"),
    ];
    let agrees = |(line, (number, words)): (&String, (u32, &str))| {
        line.starts_with(&format!("program.cl:{number}:")) && line.contains(words)
    };
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(agrees), "{found:#?}");
    assert!(text(&output.stderr).contains("k.block3"));
}

#[test]
fn children_are_counted_and_shown() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["k.info", "trace.json", "kernels.cl"].map(|name| folder.path().join(name));
    std::fs::write(&paths[2], SOURCE).unwrap();
    let [report, trace, sources] = [&paths[0], &paths[1], folder.path()].map(|path| path.to_str().unwrap());
    with(&[("CRANECL_COVERAGE", report), ("CRANECL_TRACE", trace), ("CRANECL_SOURCES", sources)], |cl| {
        with_default_queue(cl, |_| outcome(cl, &from_source(cl).kernel("tree")));
    });
    let [report, trace] = [report, trace].map(|path| std::fs::read_to_string(path).unwrap());
    for line in ["FNDA:363,descend.block1", "FNDA:364,descend", "FNDA:1,grow.block2", "FNDA:0,calls.block1"] {
        assert!(report.lines().any(|own| own == line), "{line} in {report}");
    }
    let trace: serde_json::Value = serde_json::from_str(&trace).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let children = Vec::from_iter(events.iter().filter(|event| event["args"]["launched_from"] == "tree"));
    assert_eq!(children.len(), 365);
    assert_eq!(
        children.iter().filter(|child| child["name"] == "descend.block1" && child["args"]["depth"] == 6).count(),
        243
    );
}

#[test]
fn stand_ins_enqueue_if_their_profile_says_so() {
    let versions = |cl: &Session| {
        let list = query!(u32, clGetDeviceInfo(cl.device, CL_DEVICE_OPENCL_C_ALL_VERSIONS));
        Vec::from_iter(list.into_iter().step_by(size_of::<cl_name_version>() / 4))
    };
    let features = ["pipes", "device_enqueue", "atomic_scope_all_devices"].map(|name| format!("__opencl_c_{name}"));
    let file = profile(&format!("add = {features:?}"));
    with(&[("CRANECL_DEVICE", file.to_str().unwrap()), ("CRANECL_SHUFFLE", "5")], |cl| {
        assert!(versions(cl).contains(&make_version(2, 0, 0)));
        runs_the_samples(cl, &from_source(cl));
    });
    let file = profile("base = \"cpu\"\nremove = [\"__opencl_c_program_scope_global_variables\"]");
    with(&[("CRANECL_DEVICE", file.to_str().unwrap())], |cl| {
        assert!(!versions(cl).contains(&make_version(2, 0, 0)));
        assert_eq!(device_queue(cl, DEFAULT, &[]), Err(CL_INVALID_QUEUE_PROPERTIES));
        assert_eq!(cl!(clSetDefaultDeviceCommandQueue(cl.context, cl.device, cl.queue)), CL_INVALID_OPERATION);
        assert!(cl.build(SOURCE, "-cl-std=CL2.0").err().unwrap().log.contains("needs __opencl_c_device_enqueue"));
    });
}

#[test]
fn shuffling_changes_the_order_of_children() {
    let source = "kernel void k(global int *out) {
        for (int i = 1; i < 8; i++)
            LATER(ndrange_1D(1), ^{ out[i] = atomic_inc(out); });
    }";
    let orders = ["1", "1", "2"].map(|seed| {
        with(&[("CRANECL_SHUFFLE", seed)], |cl| {
            eprint!("{:?}", with_default_queue(cl, |_| outcome(cl, &kernel(cl, source, ""))));
        })
    });
    assert!(orders[0] == orders[1] && orders[1] != orders[2], "{orders:?}");
}
