use super::*;
use std::fs;
use std::os::unix::fs::MetadataExt;

fn change(folder: &Path, action: &str, prefix: &str, vendors: &str) -> String {
    success(run_in(folder, &[action, "--prefix", prefix, "--vendors", vendors]))
}

fn platforms(vendors: &Path) -> String {
    success(output_of(client("clinfo").arg("--list").env("OCL_ICD_VENDORS", vendors)))
}

#[test]
fn uninstall_undoes_exactly_what_install_did() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::create_dir_all(folder.join("my apps/lib")).unwrap();
    let before = tree(folder);
    let library = folder.join("my apps/lib/cranecl/libcranecl.so");
    change(folder, "install", "my apps", "etc/vendors");
    let in_use = fs::File::open(&library).unwrap();
    change(folder, "install", "my apps", "etc/vendors");
    assert_ne!(in_use.metadata().unwrap().ino(), library.metadata().unwrap().ino());
    assert_eq!(library.metadata().unwrap().mode() & 0o777, 0o644);
    assert!(platforms(&folder.join("etc/vendors")).contains("cranecl"));
    for _ in 0..2 {
        change(folder, "uninstall", "my apps", "etc/vendors");
        assert_eq!(tree(folder), before);
    }
}

#[test]
fn other_drivers_and_installations_are_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    change(folder, "install", "old", "vendors");
    fs::write(folder.join("vendors/other.icd"), "libother.so\n").unwrap();
    let state = || (tree(folder), fs::read(folder.join("vendors/cranecl.icd")).unwrap());
    let before = state();
    change(folder, "install", "new", "vendors");
    assert_ne!(state().1, before.1);
    change(folder, "uninstall", "new", "vendors");
    assert_eq!(state(), before);

    change(folder, "install", "new", "vendors");
    assert!(change(folder, "uninstall", "old", "vendors").starts_with("Left "));
    change(folder, "uninstall", "new", "vendors");
    assert_eq!(tree(folder), ["vendors", "vendors/other.icd"]);
}

#[test]
fn a_failed_install_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    let output = run_in(folder.path(), &["install", "--prefix", "apps", "--vendors", "file/vendors"]);
    assert_eq!(output.status.code(), Some(1));
    assert_contains(&output.stderr, &["can't make", "file/vendors"]);
    assert_eq!(tree(folder.path()), ["file"]);
}

#[test]
fn a_shell_can_evaluate_env_whatever_the_path() {
    let folder = tempfile::tempdir().unwrap();
    let settings = success(run_in(folder.path(), &["env", "--prefix", "it's $(a) `path`"]));
    assert!(success(output_of(Command::new("sh").args(["-c", &(settings + "clinfo --list")]))).contains("cranecl"));
    let file = success(run_in(folder.path(), &["env", "--format", "file"]));
    let vendors = file.lines().next().unwrap().strip_prefix("OCL_ICD_VENDORS=").unwrap();
    assert!(vendors.contains("/.cache/cranecl/") && platforms(vendors.as_ref()).contains("cranecl"));
}
