//! The steps of `docs/ci.md`, on a copy of its example.

use super::*;
use std::fs;

/// The first line names the file.
fn apply_diff(folder: &Path, diff: &str) {
    let (head, hunk) = diff.split_once('\n').unwrap();
    let file = folder.join(head.strip_prefix("--- ").unwrap());
    let [old, new] = ['+', '-'].map(|other| {
        String::from_iter(
            hunk.lines().filter(|line| !line.starts_with(other)).flat_map(|line| [line.get(1..).unwrap_or(""), "\n"]),
        )
    });
    let before = fs::read_to_string(&file).unwrap();
    assert_eq!(before.matches(&old).count(), 1, "{diff}");
    fs::write(file, before.replace(&old, &new)).unwrap();
}

/// Gives its output, with its status if that is not 0.
fn shell(folder: &Path, line: &str) -> String {
    let tools = [Path::new(CRANECL).parent().unwrap(), &in_repository("target/python/bin")].map(Path::to_owned);
    let path = std::env::join_paths(tools.into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())));
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{line} 2>&1 || echo \"[status $?]\"")]).current_dir(folder);
    success(output_of(command.env("PATH", path.unwrap()).env("XDG_CACHE_HOME", folder.join(".cache"))))
}

#[test]
fn the_example_goes_from_no_ci_to_checks_and_coverage() {
    let (home, guide) = (tempfile::tempdir().unwrap(), fs::read_to_string(in_repository("docs/ci.md")).unwrap());
    success(output_of(Command::new("cp").arg("-R").arg(in_repository("examples/signals")).arg(home.path())));
    let (folder, mut commands) = (&home.path().join("signals"), 0);
    for (language, block) in guide.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        let steps = match language {
            "diff" => {
                apply_diff(folder, block);
                continue;
            }
            "console" => Vec::from_iter(
                block["$ ".len()..].split("\n$ ").map(|step| step.split_once('\n').unwrap_or((step, ""))),
            ),
            "yaml" => Vec::from_iter(block.lines().filter_map(|line| Some((&line[line.find("cranecl run")?..], "")))),
            _ => continue,
        };
        for (line, shown) in steps {
            let output = shell(folder, line);
            let missing = shown.lines().find(|&wanted| wanted != "..." && !output.lines().any(|line| line == wanted));
            assert_eq!((missing, output.contains("[status")), (None, shown.contains("[status")), "{line}\n{output}");
            commands += 1;
        }
    }
    assert!(commands >= 8, "only {commands} commands were found");
}
