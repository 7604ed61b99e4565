//! Calls of a function by itself.

use crate::support::*;

#[test]
fn tail_calls_become_loops() {
    for (function, call, result) in [
        ("int f(int a, int b) { if (!b) return a; return f(b, a % b); }", "*o = f(84, 30)", 6),
        ("int f(int n, int s) { return n < 1 ? s : n % 2 ? f(n - 1, s + n) : (s++, f(n - 1, s)); }", "*o = f(4, 0)", 6),
        ("void f(global int *p, int n) { if (n) { *p += n; f(p, n - 1); } else ++*p; }", "f(o, 100000 / 1000)", 5051),
        ("int f(int *p, int n) { return n ? f(p + 1, n - 1) : *p; }", "int a[] = {1, 2, 3}; *o = f(a, 2)", 3),
        (
            "typedef struct { int x; } S; S f(S a, S b, int n) { if (!n) return a; return f(b, a, n - 1); }",
            "*o = f((S){1}, (S){2}, 3).x",
            2,
        ),
    ] {
        let output = Build { pedantic: true, ..PLAIN }.compile(function.to_owned() + &kernel(&format!("{call};")));
        assert!(output.log.contains("warning: 'f' calls itself"), "{}", output.log);
        assert_eq!(run(&output.module.unwrap())[0], result, "{function}");
    }
}

#[test]
fn other_recursion_is_refused() {
    for function in [
        "int f(int *p) { return 1 + f(p); }",
        "void f(int *p) { f(p); ++*p; }",
        "void f(int *p) { while (--*p) f(p); }",
        "int f(int *p) { int own = *p + 1; return own > 3 ? *p : f(&own); }",
    ] {
        PLAIN.refuses(function.to_owned() + &kernel("f(&zero);"), "error: 'f' calls itself");
    }
}
