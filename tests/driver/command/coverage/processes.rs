//! Counts from many processes, however they end.

use super::*;

const SOURCE: &str = "kernel void k(global int *p) {\n  p[get_global_id(0)] = 1;\n}";

fn launch(cl: &Session, kernel: &Kernel, size: usize) {
    kernel.run(size, &[&cl.zeros::<i32>(size)]);
}

fn die() {
    // SAFETY: the call takes no pointers.
    unsafe { libc::raise(libc::SIGKILL) };
}

#[test]
fn forked_and_killed_processes_are_counted() {
    let folder = tempfile::tempdir().unwrap();
    write_files(folder.path(), &[("a.cl", SOURCE.as_bytes())]);
    if is_own_process() {
        in_own_process(&[], || {
            let cl = &Session::new();
            let kernel = cl.kernel(SOURCE);
            launch(cl, &kernel, 1);
            // SAFETY: the driver is made to survive this, and the child never returns.
            let child = unsafe { libc::fork() };
            (0..50).for_each(|_| launch(cl, &kernel, if child == 0 { 100_000 } else { 20 }));
            // SAFETY: a null status is allowed.
            unsafe { libc::wait(std::ptr::null_mut()) };
            die();
        });
    }
    let output = run_own_process(folder.path(), &["--coverage", "k.info"], r#""$@" & "$@"; wait"#);
    assert_eq!(lines_of(&read_report(&folder.path().join("k.info"))["a.cl"]), [(1, 10_002_002), (2, 10_002_002)]);
    success(output);
}

#[test]
fn the_variable_adds_up_runs_until_the_report_is_removed() {
    if is_own_process() {
        in_own_process(&[], || {
            let cl = &Session::new();
            launch(cl, &cl.kernel(SOURCE), 5);
            std::env::var_os("KILLED").inspect(|_| die());
        });
    }
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("k.info");
    write_files(folder.path(), &[("a.cl", SOURCE.as_bytes())]);
    let run = |other_variable| {
        let mut command = own_process_command("0");
        let output = output_of(command.current_dir(&folder).env("CRANECL_COVERAGE", "k.info").env(other_variable, "1"));
        assert_eq!(text(&output.stderr), "");
        read_report(&report)["a.cl"].lines[&2]
    };
    assert_eq!(["OTHER", "KILLED", "OTHER"].map(run), [5, 5, 15]);
    fs::remove_file(&report).unwrap();
    assert_eq!(["OTHER", "KILLED"].map(run), [5, 5]);
    success(run_in(folder.path(), &["report", "--coverage", "k.info", "--fail-under", "100", "k.info.data"]));
    assert_eq!(read_report(&report)["a.cl"].lines[&2], 10);
}

#[test]
fn a_program_runs_on_if_its_counts_have_nowhere_to_go() {
    let output = in_own_process(&[("CRANECL_COVERAGE", "/dev/null/k.info")], || {
        let cl = &Session::new();
        let buffer = cl.zeros::<i32>(2);
        cl.kernel(SOURCE).run(2, &[&buffer]);
        assert_eq!(buffer.read(), [1, 1]);
    });
    assert_eq!(text(&output.stderr).matches("cannot write coverage data").count(), 1);
    success(output);
}
