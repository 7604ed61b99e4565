use super::*;
use std::fs;

fn doctor(folder: &Path, vendors: &Path) -> Output {
    output_of(cranecl(folder, &["doctor"]).env("OCL_ICD_VENDORS", vendors))
}

#[test]
fn a_sound_installation_has_no_problem() {
    let folder = tempfile::tempdir().unwrap();
    let report = success(doctor(folder.path(), vendors()));
    assert_contains(
        report.as_bytes(),
        &["OCL_ICD_VENDORS=", "loads (cranecl)", "programs find: cranecl", "0 problems"],
    );
}

#[test]
fn an_empty_vendors_folder_is_a_problem_with_a_fix() {
    let folder = tempfile::tempdir().unwrap();
    let output = doctor(folder.path(), folder.path());
    assert_eq!(output.status.code(), Some(1));
    assert_contains(&output.stdout, &["has no .icd file", "programs find no OpenCL platform", "cranecl install"]);
}

#[test]
fn each_broken_driver_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let for_a_386 = b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0\x03\0\x03\0";
    fs::write(folder.join("foreign.so"), for_a_386).unwrap();
    fs::write(folder.join("text.so"), "no library").unwrap();
    for (name, source) in
        [("crash", "void abort(void); __attribute__((constructor)) void f(void) { abort(); }"), ("other", "int x;")]
    {
        fs::write(folder.join("mock.c"), source).unwrap();
        success(output_of(
            Command::new("cc").args(["-shared", "-fPIC", "mock.c", "-o", &format!("{name}.so")]).current_dir(folder),
        ));
    }
    for name in ["foreign", "text", "crash", "other", "stale"] {
        fs::write(folder.join(format!("{name}.icd")), format!("{}/{name}.so\n", folder.display())).unwrap();
    }
    fs::write(folder.join("windows.icd"), format!("{DRIVER}\r\n")).unwrap();
    fs::write(folder.join("two.icd"), format!("{DRIVER}\n\n")).unwrap();
    let output = doctor(folder, folder);
    assert_eq!(output.status.code(), Some(1));
    let explanations = [
        "foreign.so, which is built for x86,",
        "text.so, which is no library",
        "crash.so, which crashed",
        "other.so, which does not load: the library is no OpenCL driver",
        "stale.so, which does not exist",
        "with white space",
        "two.icd has more than one line",
        "with the right result",
    ];
    assert_contains(&output.stdout, &explanations);
}
