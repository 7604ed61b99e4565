//! Which file the counts go to.

use super::*;
use crate::api::calls::*;

/// Lines 2, 3 and 5 run.
const KERNEL: &str = "// Größe\nkernel void k(global int *p) {\n\tif (p[0])\n\t\tp[1] = 1;\n\tp[2] = 2;\n}\n";
const COUNTS: [(u32, u64); 4] = [(2, 1), (3, 1), (4, 0), (5, 1)];

fn launch(cl: &Session, source: &str, options: &str) {
    cl.build(source, options).unwrap().kernel("k").run(1, &[&cl.zeros::<i32>(3)]);
}

#[test]
fn a_file_is_found_however_it_was_saved() {
    let latin_1 = Vec::from_iter(KERNEL.chars().map(|character| character as u8));
    let changed = [("\n", "\r\n"), ("\n", "\r"), ("\n", "  \n"), ("\t", "    "), ("// ", "\u{feff}//"), ("}\n", "}")];
    for bytes in changed.map(|(old, new)| KERNEL.replace(old, new).into_bytes()).into_iter().chain([latin_1]) {
        let folder = tempfile::tempdir().unwrap();
        write_files(folder.path(), &[("my kernels/é.CL", &bytes)]);
        success(covering(folder.path(), &[], |cl| launch(cl, &format!("#define N 1\n#define M 2\n{KERNEL}"), "")));
        let report = read_report(&folder.path().join("k.info"));
        assert_eq!(Vec::from_iter(report.keys()), ["my kernels/é.CL"], "{:?}", text(&bytes));
        assert_eq!(lines_of(&report["my kernels/é.CL"]), COUNTS, "{:?}", text(&bytes));
    }
}

#[test]
fn a_file_is_found_however_it_was_loaded() {
    let (folder, helper) = (tempfile::tempdir().unwrap(), "int one(void) { return 1; }");
    let other = KERNEL.replace("= 2", "= 3");
    let files = [("src/a.cl", KERNEL), ("src/build/a.cl", KERNEL), ("src/helper.h", helper), ("src/other.cl", &other)];
    write_files(folder.path(), &files.map(|(name, text)| (name, text.as_bytes())));
    let output = covering(folder.path(), &["--sources", "src"], |cl| {
        launch(cl, &format!("\u{feff}{}", KERNEL.replace('\n', "\r\n")), "");
        launch(cl, &format!("{helper}{KERNEL}constant int last = 0;"), "");
        launch(cl, &KERNEL.replace("// Größe", "").replace(['\n', '\t'], ""), "");
    });
    assert_contains(&output.stderr, &["src/other.cl (in no program)", "3/9  33.3%"]);
    let report = read_report(&folder.path().join("k.info"));
    assert_eq!(Vec::from_iter(report.keys()), ["src/a.cl", "src/helper.h", "src/other.cl"]);
    assert_eq!(lines_of(&report["src/a.cl"]), COUNTS.map(|(line, count)| (line, 3 * count)));
    assert_eq!(report["src/a.cl"].branches, [((3, 0), vec![0, 3])].into());
    assert_eq!(lines_of(&report["src/helper.h"]), [(1, 0)]);
    assert_eq!(lines_of(&report["src/other.cl"]), COUNTS.map(|(line, _)| (line, 0)));
}

#[test]
fn headers_and_line_directives_name_their_files() {
    let folder = tempfile::tempdir().unwrap();
    let header = b"T NAME(T x) {\n  return x > 0 ? x : -x;\n}\n";
    write_files(folder.path(), &[("include/size.h", header), ("k.mako", &[b'\n'; 50])]);
    let source = "#define T int\n#define NAME __attribute__((overloadable)) size\n#include <size.h>\n\
        #undef T\n#define T float\n#include <size.h>\n\
        #line 40 \"k.mako\"\nkernel void k(global int *p) {\n\
        #line 7 \"../<absent>.cl\"\n  p[0] = size(1) + size(-1) + size(1.f);\n}";
    success(covering(folder.path(), &[], |cl| launch(cl, source, "-I include")));
    let report = Vec::from_iter(read_report(&folder.path().join("k.info")));
    let [(header, in_header), (copy, in_copy), (template, in_template)] = &report[..] else { panic!("{report:?}") };
    assert_eq!((&header[..], lines_of(in_header)), ("include/size.h", vec![(1, 3), (2, 3)]));
    assert_eq!(in_header.branches, [((2, 0), vec![2, 1])].into());
    assert_eq!((&template[..], lines_of(in_template)), ("k.mako", vec![(40, 1)]));
    assert!(copy.starts_with("k.info.sources/_absent_."), "{copy}");
    assert_eq!(lines_of(in_copy), [(7, 1)]);
    assert!(fs::read_to_string(folder.path().join(copy)).unwrap().starts_with("\n\n\n\n\n\n  p[0] ="));
    render(folder.path());
}

#[test]
fn other_source_is_saved_once_beside_the_report() {
    let folder = tempfile::tempdir().unwrap();
    write_files(
        folder.path(),
        &[("k.info.sources/old.0123456789ab.cl", KERNEL.as_bytes()), ("k.info.sources/mine.cl", b"")],
    );
    success(covering(folder.path(), &[], |cl| {
        launch(cl, &format!("{KERNEL}\nconstant int build_1 = 0;"), "");
        launch(cl, &format!("{KERNEL}\nconstant int build_2 = 0;"), "-D UNUSED");
    }));
    let [(copy, covered)] = Vec::from_iter(read_report(&folder.path().join("k.info"))).try_into().unwrap();
    assert_eq!(lines_of(&covered), COUNTS.map(|(line, count)| (line, 2 * count)));
    assert!(fs::read_to_string(folder.path().join(&copy)).unwrap().starts_with(KERNEL));
    assert_eq!(tree(&folder.path().join("k.info.sources")), [&copy["k.info.sources/".len()..], "mine.cl"]);
    render(folder.path());
}

#[test]
fn linked_units_keep_their_own_counts() {
    let folder = tempfile::tempdir().unwrap();
    let units = [
        "int twice(int x) {\n  return x < 3 ? 2 * x : 0;\n}",
        "int twice(int);\nkernel void k(global int *p) {\n  if (get_global_id(0) < 7)\n    twice(get_global_id(0));\n}",
    ];
    write_files(folder.path(), &[("a.cl", units[0].as_bytes()), ("b.cl", units[1].as_bytes())]);
    success(covering(folder.path(), &[], |cl| {
        let objects = units.map(|unit| {
            let unit = std::ffi::CString::new(unit).unwrap();
            let object = create!(clCreateProgramWithSource(cl.context, 1, &mut unit.as_ptr(), null())).unwrap();
            assert_eq!(cl!(clCompileProgram(object, 0, null(), null(), 0, null(), null_mut(), None, null_mut())), 0);
            object
        });
        let linked = create!(clLinkProgram(cl.context, 0, null(), null(), 2, objects.as_ptr(), None, null_mut()));
        cl.adopt(linked.unwrap()).kernel("k").run(20, &[&cl.zeros::<i32>(1)]);
    }));
    let report = read_report(&folder.path().join("k.info"));
    assert_eq!(report["a.cl"].branches, [((2, 0), vec![3, 4])].into());
    assert_eq!(lines_of(&report["b.cl"]), [(2, 20), (3, 20), (4, 7)]);
}
