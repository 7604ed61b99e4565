use super::*;
use serde_json::{Value, json};
use std::fs;

fn log_in(folder: &Path) -> Value {
    serde_json::from_slice(&fs::read(folder.join("faults.sarif")).unwrap()).unwrap()
}

fn fault(kind: &str, place: Value) -> Value {
    json!({"record": "fault", "kind": kind, "level": "error", "fails": true, "count": 1, "message": "m", "place": place})
}

#[test]
fn every_result_has_what_github_requires_and_a_path_from_the_repositorys_root() {
    let root = tempfile::tempdir().unwrap();
    let [git, build, kernels] = [".git", "build", "kernels"].map(|name| root.path().join(name));
    [&git, &build, &kernels].iter().for_each(|folder| fs::create_dir(folder).unwrap());
    fs::write(kernels.join("a.cl"), "\n\n  out[é] = 1;\n").unwrap();
    fs::write(kernels.join("b.h"), "x / y").unwrap();
    let records = [
        json!({"record": "process", "format": 1, "pid": 1, "command": "solver"}),
        json!({"record": "kernel", "launches": 1, "nanoseconds": 1, "running": 0, "name": "k"}),
        fault("arithmetic", json!({"file": "../kernels/b.h", "line": 1, "column": 3, "text": "x / y"})),
        fault("memory", json!({"file": "program.cl", "line": 1, "column": 1, "text": "out[é] = 1;"})),
        fault("api", Value::Null),
    ];
    fs::write(build.join("1-0.jsonl"), records.map(|record| format!("{record}\n")).concat()).unwrap();
    assert_eq!(run_in(&build, &["report", ".", "--sarif", "faults.sarif"]).status.code(), Some(1));

    let log = log_in(&build);
    let run = &log["runs"][0];
    assert!(log["$schema"].as_str().unwrap().contains("sarif-2.1.0"));
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
    let places = run["results"].as_array().unwrap().iter().map(|result| {
        let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
        let rule = rules.iter().find(|rule| rule["id"] == result["ruleId"]).unwrap();
        assert!(["shortDescription", "fullDescription", "help"].iter().all(|key| rule[key]["text"].is_string()));
        let place = &result["locations"][0]["physicalLocation"];
        let region = ["startLine", "startColumn", "endLine", "endColumn"].map(|key| &place["region"][key]);
        json!([place["artifactLocation"]["uri"], region])
    });
    assert_eq!(
        Value::from_iter(places),
        json!([["kernels/b.h", [1, 3, 1, 4]], ["kernels/a.cl", [3, 3, 3, 6]], ["solver", [1, 1, 1, 2]]])
    );
}

#[test]
fn a_missing_folder_is_noticed_before_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let output = run_in(folder.path(), &["run", "--check", "--sarif", "missing/faults.sarif", "--", "touch", "ran"]);
    assert_eq!(output.status.code(), Some(1));
    assert_contains(&output.stderr, &["can't write missing/faults.sarif"]);
    assert_eq!(tree(folder.path()), [""; 0]);
}

#[test]
fn a_log_says_when_nothing_was_checked() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, status, reason) in [
        (&["run", "--sarif=faults.sarif", "--check=barriers", "--", CRANECL, "demo"][..], 0, None),
        (&["run", "--sarif=faults.sarif", "--", "./missing"], 127, Some("the run did not finish")),
        (&["run", "--sarif=faults.sarif", "--", "true"], 0, Some("nothing was checked")),
        (&["report", "--sarif=faults.sarif", "."], 0, Some("nothing was checked")),
    ] {
        assert_eq!(run_in(folder.path(), arguments).status.code(), Some(status), "{arguments:?}");
        let invocation = &log_in(folder.path())["runs"][0]["invocations"][0];
        assert_eq!(invocation["executionSuccessful"], reason.is_none());
        assert!(invocation["toolExecutionNotifications"].to_string().contains(reason.unwrap_or("[]")));
    }
}
