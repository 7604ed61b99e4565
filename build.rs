//! Puts the driver inside the command, since `cargo install` installs no libraries.
//!
//! A release build makes the library with a nested cargo, which needs a target folder of its own. A debug build
//! spares that second compilation: it uses the library that `cargo test` or `cargo build --workspace` leaves beside it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const DRIVER_SOURCES: [&str; 5] = ["Cargo.toml", "Cargo.lock", "compiler", "icd", "runtime"];

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn main() {
    let file_name = if variable("CARGO_CFG_TARGET_OS") == "windows" { "cranecl.dll" } else { "libcranecl.so" };
    let out_dir = PathBuf::from(variable("OUT_DIR"));
    let library = if variable("PROFILE") == "release" {
        println!("cargo::rustc-cfg=embedded_driver");
        build_driver(&out_dir.join("driver")).join(file_name)
    } else {
        let profile_dir = out_dir.ancestors().nth(3).expect("OUT_DIR is PROFILE/build/PACKAGE/out");
        profile_dir.join("deps").join(file_name)
    };
    println!("cargo::rustc-check-cfg=cfg(embedded_driver)");
    println!("cargo::rustc-env=DRIVER_LIBRARY={}", library.display());
    println!("cargo::rerun-if-changed=build.rs");
}

/// Gives the folder that holds the library.
fn build_driver(target_dir: &Path) -> PathBuf {
    // Naming a target makes cargo build the front end twice, so that is done only if this build was given one too.
    let named_target = Some(variable("TARGET")).filter(|target| target_dir.iter().any(|folder| folder == &**target));
    let status = Command::new(variable("CARGO"))
        .args(["build", "--release", "--package", "cranecl-icd", "--target-dir"])
        .arg(target_dir)
        .args(named_target.iter().flat_map(|target| ["--target", target]))
        .env("CARGO_BUILD_BUILD_DIR", target_dir)
        .env_remove("CARGO_BUILD_TARGET")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()
        .expect("cargo can be started");
    assert!(status.success(), "the driver did not build");
    DRIVER_SOURCES.iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
    target_dir.join(named_target.unwrap_or_default()).join("release")
}
