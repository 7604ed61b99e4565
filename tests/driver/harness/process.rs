//! Tests that need a new process. The test binary runs again with only the calling test, and in that process the
//! function here runs the body and exits. So whatever a test does before the call is done twice.

use super::{Session, selection};
use std::cell::Cell;
use std::ffi::OsStr;
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

/// Which of the test's calls of [`in_own_process`] this process is for.
const CALL_VARIABLE: &str = "TEST_OWN_PROCESS";
const READS_VARIABLE: &str = "TEST_READS_FILE";
/// The command that runs this program, if the machine can't by itself.
const EMULATOR_VARIABLE: &str = "TEST_EMULATOR";
/// A folder in which to keep the bits that each kernel test read, to compare machines by.
const BITS_VARIABLE: &str = "TEST_BITS_FOLDER";
/// Follows what the test runner prints.
const START_MARK: &str = "\n-- the test's own output --\n";
/// Ends a hang. It is no measure of speed.
const PATIENCE: Duration = Duration::from_secs(300);

pub const BACKENDS: [&str; 3] = ["interpreter", "scalar", "cranelift"];

pub fn is_own_process() -> bool {
    std::env::var_os(CALL_VARIABLE).is_some()
}

/// A program that sees only the driver under test.
pub fn client(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    let (variable, value, other_variable) = selection();
    command.env(variable, value).env_remove(other_variable);
    command
}

/// Runs a command to its end, which must come.
pub fn output_of(command: &mut Command) -> Output {
    let files = [(); 2].map(|()| tempfile::tempfile().unwrap());
    command.stdin(Stdio::null()).stdout(files[0].try_clone().unwrap()).stderr(files[1].try_clone().unwrap());
    let mut child =
        command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}; .ci/run installs what tests need"));
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait().unwrap() {
            break status;
        }
        if start.elapsed() > PATIENCE {
            child.kill().unwrap();
            panic!("{command:?} hangs");
        }
        std::thread::sleep(Duration::from_millis(2));
    };
    let [stdout, stderr] = files.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
        bytes
    });
    Output { status, stdout, stderr }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

/// The standard output of a process that must have succeeded.
#[track_caller]
pub fn success(output: Output) -> String {
    assert!(output.status.success(), "{}\n{}{}", output.status, text(&output.stdout), text(&output.stderr));
    text(&output.stdout)
}

/// Runs the current test again, for the call of [`in_own_process`] that has this number.
pub fn own_process_command(call: &str) -> Command {
    let emulator = std::env::var(EMULATOR_VARIABLE).unwrap_or_default();
    let mut words = emulator.split_whitespace().map(PathBuf::from).chain([std::env::current_exe().unwrap()]);
    let mut command = client(words.next().unwrap());
    command.args(words);
    command.arg(std::thread::current().name().unwrap()).env(CALL_VARIABLE, call);
    command.args(["--exact", "--include-ignored", "--nocapture", "--test-threads=2"]);
    command
}

/// Runs `body` in a new process that has these variables. A test that calls this more than once must not look at an
/// output until its last call, or must stop looking when [`is_own_process`].
pub fn in_own_process(variables: &[(&str, &str)], body: impl FnOnce()) -> Output {
    thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });
    let call = CALLS.replace(CALLS.get() + 1).to_string();
    if let Ok(chosen) = std::env::var(CALL_VARIABLE) {
        if chosen != call {
            return Output { status: Default::default(), stdout: Vec::new(), stderr: Vec::new() };
        }
        print!("{START_MARK}");
        body();
        std::process::exit(0);
    }
    let mut output = output_of(own_process_command(&call).envs(variables.iter().copied()));
    let start = output.stdout.windows(START_MARK.len()).position(|window| window == START_MARK.as_bytes());
    let start = start.unwrap_or_else(|| panic!("the body was not reached:\n{}", text(&output.stderr)));
    output.stdout.drain(..start + START_MARK.len());
    output
}

/// Those of the back end for x86-64 that this processor can run.
pub fn wide_backends() -> impl Iterator<Item = &'static str> {
    #[cfg(target_arch = "x86_64")]
    let are_there = [is_x86_feature_detected!("avx2"), is_x86_feature_detected!("avx512bw")];
    #[cfg(not(target_arch = "x86_64"))]
    let are_there = [false; 2];
    ["avx2", "avx512"].into_iter().zip(are_there).filter_map(|(backend, is_there)| is_there.then_some(backend))
}

/// Runs `body` under each `CRANECL_BACKEND`, and under none. All must read the same bits from their buffers. Gives
/// what each printed.
pub fn on_every_backend(body: impl Fn(&Session)) -> Vec<String> {
    let mut runs = Vec::new();
    for backend in BACKENDS.into_iter().chain(wide_backends()).chain([""]) {
        let reads = (!is_own_process()).then(|| tempfile::NamedTempFile::new().unwrap());
        let path = reads.as_ref().map_or("", |file| file.path().to_str().unwrap());
        let output = in_own_process(&[("CRANECL_BACKEND", backend), (READS_VARIABLE, path)], || {
            let session = Session::new();
            body(&session);
            std::fs::write(std::env::var_os(READS_VARIABLE).unwrap(), session.take_reads()).unwrap();
        });
        assert!(output.status.success(), "CRANECL_BACKEND={backend}: {}\n{}", output.status, text(&output.stderr));
        runs.push((text(&output.stdout), reads.map(|file| std::fs::read(file).unwrap())));
        assert!(runs[0].1 == runs[runs.len() - 1].1, "CRANECL_BACKEND={backend} gives other bits than the interpreter");
    }
    if let (Some(folder), Some(bits)) = (std::env::var_os(BITS_VARIABLE), &runs[0].1) {
        let test = std::thread::current().name().unwrap().replace("::", "-");
        let file = std::fs::File::options().append(true).create(true).open(PathBuf::from(folder).join(test));
        file.unwrap().write_all(bits).unwrap();
    }
    runs.into_iter().map(|(printed, _)| printed).collect()
}
