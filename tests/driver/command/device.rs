//! `cranecl device`, and the flags that choose devices and shuffle.

use super::*;

#[test]
fn a_run_shows_the_devices_it_was_given_from_any_folder() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("my card.toml"), "name = 'Mine'\nadd = ['cl_khr_gl_sharing']").unwrap();
    let script = "cd / && clinfo -l && env -u CRANECL_DEVICE clinfo -l";
    let output =
        run_in(folder.path(), &["run", "--device", "my card.toml,minimal", "--device=cpu", "--", "sh", "-c", script]);
    assert_eq!(text(&output.stderr).matches("dropped what cranecl does not implement: cl_khr_gl_sharing").count(), 1);
    let listing = success(output);
    for device in ["#0: Mine", "#1: cranecl minimal GPU", "#2: cranecl CPU"] {
        assert_eq!(listing.matches(device).count(), 2, "{listing}");
    }
}

#[test]
fn a_bad_device_keeps_the_program_from_starting() {
    let folder = tempfile::tempdir().unwrap();
    for (device, message) in
        [("gup", "it must be cpu, gpu,"), ("absent.toml", "can't read it"), ("gpu,", "name one device")]
    {
        let output = run_in(folder.path(), &["run", "--device", device, "--", "echo", "started"]);
        assert_eq!((output.status.code(), text(&output.stdout)), (Some(1), String::new()));
        assert_contains(&output.stderr, &[message]);
    }
}

#[test]
fn what_clinfo_says_of_a_stand_in_is_imported_as_that_stand_in() {
    let folder = tempfile::tempdir().unwrap();
    let json = success(run_in(folder.path(), &["run", "--device=gpu,mobile-gpu", "--", "clinfo", "--json"]));
    std::fs::write(folder.path().join("cards.json"), json).unwrap();
    for (imported, original) in [("cards.json:0", "gpu"), ("cards.json:1", "mobile-gpu")] {
        let [imported, original] = [imported, original].map(|name| success(run_in(folder.path(), &["device", name])));
        let differing = imported.lines().zip(original.lines()).filter(|(one, other)| one != other);
        // `clinfo` can't tell the first, and a small machine lowers the others.
        let unasked =
            |line: &&str| !["private_memory", "global_memory", "allocation"].iter().any(|key| line.starts_with(*key));
        assert_eq!(
            Vec::from_iter(differing.map(|(line, _)| line).filter(unasked)),
            [r#"name = "cranecl imported device""#]
        );
    }
    assert_contains(&run_in(folder.path(), &["device", "cards.json"]).stderr, &[r#"':1' for "cranecl mobile GPU""#]);
}

#[test]
fn a_file_is_built_for_the_device_that_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.cl"), "kernel void k(global double *o) {}").unwrap();
    success(run_in(folder.path(), &["build", "k.cl", "--device", "gpu"]));
    assert_contains(&run_in(folder.path(), &["build", "k.cl", "--device", "minimal"]).stderr, &["needs cl_khr_fp64"]);
}

#[test]
fn shuffle_takes_a_seed_or_says_which_it_chose() {
    let folder = tempfile::tempdir().unwrap();
    let seed_under = |flag| run_in(folder.path(), &["run", flag, "--", "printenv", "CRANECL_SHUFFLE"]);
    assert_eq!(success(seed_under("--shuffle=0")), "0\n");
    let chosen = seed_under("--shuffle");
    assert_contains(&chosen.stderr, &[&format!("--shuffle={}", text(&chosen.stdout))]);
}
