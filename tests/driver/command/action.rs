//! The last step of the GitHub action, with stand-ins for Rust's tools.

use super::*;
use std::fs;
use std::os::unix::fs::PermissionsExt;

const CARGO: &str = r#"#!/bin/sh
[ "$1" != --version ] || exec echo "cargo $PRESENT (0 2020-01-01)"
test -f tests/random/Cargo.toml && echo "built in $PWD with ${RUSTUP_TOOLCHAIN-the default}"
cp "$BUILT" "$RUNNER_TEMP/cranecl/bin""#;

#[test]
fn the_callers_toolchain_does_not_build_the_driver() {
    let (_, script) = include_str!("../../../action.yml").rsplit_once("run: |").unwrap();
    let needed = env!("CARGO_PKG_RUST_VERSION");
    for (present, toolchain) in [("1.200.0", "the default"), ("1.9.0", needed)] {
        let (workspace, temporary) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (workspace, temporary) = (workspace.path(), temporary.path());
        for (name, text) in [("cargo", CARGO), ("rustup", "#!/bin/sh\necho rustup \"$@\"")] {
            fs::write(workspace.join(name), text).unwrap();
            fs::set_permissions(workspace.join(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        let mut step = Command::new("bash");
        step.args(["-eo", "pipefail", "-c", script]).current_dir(workspace).env("RUNNER_TEMP", temporary);
        step.env("PATH", format!("{}:/usr/bin:/bin", workspace.display())).env("RUSTUP_TOOLCHAIN", "the caller's");
        step.envs([("GITHUB_ACTION_PATH", env!("CARGO_MANIFEST_DIR")), ("GITHUB_PATH", "path"), ("GITHUB_ENV", "env")]);
        let output = success(output_of(step.envs([("PRESENT", present), ("BUILT", CRANECL), ("TARBALL", "")])));
        assert_contains(
            output.as_bytes(),
            &[&format!("built in {}/", temporary.display()), &format!("with {toolchain}")],
        );
        assert_eq!(output.contains("rustup toolchain install"), toolchain == needed);
        assert_contains(&fs::read(workspace.join("env")).unwrap(), &["OCL_ICD_VENDORS="]);
    }
}
