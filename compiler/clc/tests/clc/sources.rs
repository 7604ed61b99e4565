//! Source as people save it, and the search for headers.

use crate::support::*;
use cranecl_clc::Files;

const SOURCE: &str =
    "// first\n#define ADD(a, b) \\\n (a + b)\n// runs on \\\n #error\nenum { VALUE = ADD(40, __LINE__) };";

#[test]
fn encodings_and_line_ends_change_nothing() {
    let variants: [Vec<u8>; 7] = [
        SOURCE.into(),
        SOURCE.replace('\n', "\r\n").into(),
        SOURCE.replace('\n', "\r").into(),
        SOURCE.replace("\\\n", "\\ \t\n").into(),
        format!("\u{feff}{}\0", SOURCE.replace("enum ", "\u{feff}enum\u{a0}\x0c")).into(),
        [b"/* gr\xf6\xdfe */", SOURCE.as_bytes()].concat(),
        SOURCE.replace('#', "??=").into(),
    ];
    for variant in variants {
        assert_eq!(PLAIN.value(&variant), 46, "{}", variant.escape_ascii());
    }
}

#[test]
fn wrong_encodings_are_named() {
    let units = || SOURCE.encode_utf16();
    PLAIN.refuses(Vec::from_iter(units().flat_map(u16::to_le_bytes)), "UTF-16");
    PLAIN.refuses(Vec::from_iter([0xfeff].into_iter().chain(units()).flat_map(u16::to_be_bytes)), "UTF-16");
    PLAIN.refuses(kernel("printf(“a”);"), "(smart) quote");
    PLAIN.refuses("#include “a.h”", "(smart) quote");
    PLAIN.refuses(kernel("*o = 2 – 1;"), "typographic dash");
    PLAIN.refuses(b"int gr\xf6\xdfe(void);", "stray byte 0xF6");
}

#[test]
fn embedded_headers_include_one_another() {
    let headers = &[
        header("lib/a.h", "#pragma once\n#include \"b.h\"\n#include \"../c.h\"\nenum { A = B + C };"),
        header("lib/b.h", "#define B 1"),
        header("b.h", "#error the wrong one"),
        header("c.h", "#define C 2"),
    ];
    let source = "#define NAME <lib/a.h>\n#include NAME\n#include \"./lib/a.h\"\n#define VALUE A";
    assert_eq!(Build { headers, ..PLAIN }.value(source), 3);
}

#[test]
fn headers_from_disk_are_recorded_and_replayed() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("two words {}", std::process::id()));
    std::fs::create_dir_all(folder.join("sub")).unwrap();
    std::fs::write(folder.join("sub/outer.h"), "#include \"inner.h\"").unwrap();
    std::fs::write(folder.join("sub/inner.h"), "#define VALUE 9").unwrap();
    let options = &format!("-I absent -I\"{}\"", folder.display());
    let source = "#include <sub/outer.h>";
    let files = Build { options, files: Files::Disk, ..PLAIN }.compile(source).files;
    Build { options, files: Files::Disk, ..PLAIN }.refuses("#include <sub>", "file not found");
    std::fs::remove_dir_all(&folder).unwrap();
    assert_eq!(files.len(), 2);
    assert_eq!(Build { options, files: Files::Recorded(&files), ..PLAIN }.value(source), 9);
}
