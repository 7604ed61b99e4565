//! Sources at and past the limits. Within them the compiler's stack must suffice; past them the log names the limit.

use crate::support::*;

const MAX_NESTING: usize = 1 << 14;

/// Bodies that nest `depth` levels deep, as the checker counts.
fn nestings(depth: usize) -> Vec<String> {
    let around = |open: &str, middle: &str, close: &str, levels: usize| {
        [&open.repeat(depth / levels), middle, &close.repeat(depth / levels)].concat()
    };
    let expressions = [
        around("(", "1", ")", 1),
        around("", "1", " + *o", 1),
        around("!", "zero", "", 1),
        around("(char)(float)", "zero", "", 2),
        around("o[", "0", "]", 1),
        around("twice(", "0", ")", 1),
        around("__builtin_bitreverse8(", "zero", ")", 9),
        around("__builtin_align_up(", "zero", ", 4)", 9),
        around("zero ? 1 : ", "2", "", 1),
        around("", "zero", " && zero", 1),
        around("zero += ", "1", "", 1),
        around("(int){", "1", "}", 2),
        around("(struct { int a[1]; }){", "1", "}.a[0]", 4),
        around("({ 1 + ", "1", "; })", 2),
        around("(int2)(1, ", "1", ").x", 3),
        around("sizeof(char[", "1", "])", 2),
    ];
    let statements = [
        around("{", "", "}", 1),
        around("if (zero) ; else ", ";", "", 1),
        around("for (;;) ", ";", "", 1),
        around("switch (zero) case 1: ", ";", "", 2),
        format!("int x = {};", around("{", "1", "}", 1)),
        format!("constant int2 v = {};", around("- ", "(int2)(1, 2)", "", 1)),
    ];
    expressions.into_iter().map(|expression| format!("*o = {expression};")).chain(statements).collect()
}

#[test]
fn nesting_up_to_the_limit_builds() {
    for body in nestings(MAX_NESTING - 20) {
        let log = PLAIN.compile(kernel(&body)).log;
        assert!(log.is_empty(), "{}", &log[..log.len().min(400)]);
    }
    let depth = MAX_NESTING - 20;
    PLAIN.module(format!("#if {}1{}\n#endif", "(".repeat(depth), ")".repeat(depth)));
}

#[test]
fn deeper_nesting_is_refused() {
    for body in nestings(MAX_NESTING + 40) {
        PLAIN.refuses(kernel(&body), "nesting depth of statements and expressions exceeds the limit of 16384");
    }
    PLAIN.refuses(format!("#if {}1\n#endif", "!".repeat(100_000)), "nesting depth");
    PLAIN.refuses(kernel(&format!("int {}p;", "*".repeat(100_000))), "nesting depth of a type");
    PLAIN.refuses(
        format!("#define F(x) x\n{}{}", "F(".repeat(2000), ")".repeat(2000)),
        "nesting depth of macro arguments",
    );
}

#[test]
fn long_flat_sources_build() {
    let count = 50_000;
    let conditionals = format!("\n{}*o = 1;\n{}", "#if 1\n".repeat(count), "#endif\n".repeat(count));
    let cases: String = (0..count).map(|case| format!("case {case}: o[1] += {case}; break;")).collect();
    assert_eq!(run(&PLAIN.module(kernel(&format!("{conditionals} switch (zero + 777) {{ {cases} }}"))))[..2], [1, 777]);
    let chain: String = (1..count).map(|n| format!("int f{n}(void) {{ return f{}(); }}", n - 1)).collect();
    assert_eq!(PLAIN.module(format!("int f0(void); {chain} {}", kernel("f49999();"))).functions.len(), count + 1);
}

#[test]
fn runaway_preprocessing_is_refused() {
    let doubling = |first: &str, next: fn(usize) -> String| first.to_owned() + &(1..=40).map(next).collect::<String>();
    let tokens = doubling("#define M0\n", |n| format!("#define M{n} M{0} M{0}\n", n - 1));
    PLAIN.refuses(tokens + "M40", "steps of macro expansion");
    let pastes = doubling("#define M0(x) x\n", |n| format!("#define M{n}(x) M{}(x##x)\n", n - 1));
    PLAIN.refuses(pastes + "M40(a)", "steps of macro expansion");

    let headers = &[header("self.h", "#include \"self.h\"")];
    Build { headers, ..PLAIN }.refuses("#include \"self.h\"", "depth of nested #include");
    let twice =
        |n: usize| header(&format!("{n}"), &format!("#include <{}>\n", n + 1).repeat(if n < 40 { 2 } else { 0 }));
    Build { headers: &Vec::from_iter((0..=40).map(twice)), ..PLAIN }.refuses("#include <0>", "number of #include");
}

#[test]
fn huge_objects_are_refused() {
    PLAIN.refuses(kernel("int a[1 << 28];"), "bytes of private memory");
    PLAIN.refuses(kernel("int a[1UL << 62];"), "size in bytes of a type");
    PLAIN.refuses(kernel("local int a[1UL << 32];"), "size in bytes of a variable");
    PLAIN.refuses("constant char a[] = {[1 << 29] = 1};", "all constant data");
    PLAIN.refuses("constant char a[] = {[0 ... 1 << 27] = 1};", "values in ranges");
}
