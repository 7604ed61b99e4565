fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // The loader exports functions of the same names as ours, and must not be given our own calls.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
        // Our threads and fork handler outlive a `dlclose`.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
