//! The counts are those of a model in Rust, on every back end.

use super::*;

impl Covered {
    fn run(&mut self, lines: &[u32]) {
        lines.iter().for_each(|line| *self.lines.get_mut(line).unwrap() += 1);
    }

    fn call(&mut self, name: &str, lines: &[u32]) {
        *self.functions.get_mut(name).unwrap() += 1;
        self.run(lines);
    }

    fn branch(&mut self, at: (u32, u32), holds: bool) -> bool {
        self.branches.entry(at).or_insert(vec![0; 2])[usize::from(!holds)] += 1;
        holds
    }

    /// Of a line's first condition, which runs as often as the line.
    fn test(&mut self, line: u32, holds: bool) -> bool {
        self.run(&[line]);
        self.branch((line, 0), holds)
    }

    fn steps(&mut self, mut x: u32, limit: u32) {
        self.call("steps", &[1, 2, 10]);
        let mut n = 0;
        while self.test(3, x > 1) && self.branch((3, 1), n < limit) {
            let is_even = self.test(4, x.is_multiple_of(2));
            self.run(&[if is_even { 5 } else { 7 }, 8]);
            (x, n) = (if is_even { x / 2 } else { 3 * x + 1 }, n + 1);
        }
    }

    fn wander(&mut self, id: u32, count: u32, limit: u32) {
        self.call("wander", &[17, 18]);
        if self.test(19, id >= count) {
            return self.run(&[20]);
        }
        self.run(&[21, 22, 40]);
        self.steps(id, limit);
        let (outcome, lines): (usize, &[u32]) = match id % 7 {
            5 => (0, &[23, 24, 25, 26, 27]),
            1 | 2 => (1, &[25, 26, 27]),
            0 => (3, &[31, 32]),
            _ => (4, &[]),
        };
        self.branches.entry((22, 0)).or_insert(vec![0; 5])[outcome] += 1;
        self.run(lines);
        let mut i = 0;
        while outcome != 3 && self.test(34, i < id % 5) {
            if self.test(35, i == 1) {
                self.run(&[36])
            } else {
                _ = self.test(37, i == 3)
            }
            i += 1;
        }
    }

    fn total(&mut self, me: u32) {
        self.call("total", &[43, 45, 46]);
        let mut gap = 32;
        while self.test(47, gap > 0) {
            self.run(&[48]);
            if self.test(49, me < gap) {
                self.run(&[50]);
            }
            gap /= 2;
        }
        if self.test(52, me == 0) {
            self.run(&[53]);
        }
    }
}

/// What `test_paths.py` does to `paths.cl`. Line 30 is a `break` that no path leads to.
fn model() -> Covered {
    let lines =
        [1..=5, 7..=8, 10..=10, 13..=14, 17..=29, 31..=32, 34..=37, 40..=40, 43..=43, 45..=50, 52..=53, 56..=57];
    let mut model = Covered {
        lines: lines.into_iter().flatten().map(|line| (line, 0)).collect(),
        branches: [((14, 0), vec![0, 0])].into(),
        functions: ["steps", "never_called", "wander", "total", "never_launched"].map(|name| (name.into(), 0)).into(),
    };
    (0..2048).for_each(|id| model.wander(id, 2001, 20));
    (0..333).for_each(|id| model.wander(id, 333, 9));
    (0..640).for_each(|id| model.total(id % 64));
    model
}

#[test]
fn a_pyopencl_suite_has_the_models_counts_and_genhtml_renders_them() {
    let (folder, suite) = (tempfile::tempdir().unwrap(), in_repository("tests/python/covered"));
    let unchecked = BACKENDS.into_iter().chain(wide_backends()).chain([""]).map(|backend| (backend, ""));
    // All runs but the first build from the binaries that PyOpenCL has cached.
    for (backend, checks) in unchecked.chain([("", "all"), ("cranelift", "memory")]) {
        let mut command = cranecl(folder.path(), &["run", "--coverage", "k.info", "--sources"]);
        command.args([&suite, &in_repository("target/python/bin/python"), &suite.join("test_paths.py")]);
        let output = output_of(command.env("CRANECL_BACKEND", backend).env("CRANECL_CHECK", checks));
        assert_contains(
            &output.stderr,
            &["35/41  85.3%       24/27  88.8%         3/5  60.0%  total", "not in the total"],
        );
        success(output);
        let report = read_report(&folder.path().join("k.info"));
        assert_eq!(report[suite.join("paths.cl").to_str().unwrap()], model(), "{backend:?}, checking {checks:?}");
    }
    assert_contains(render(folder.path()).as_bytes(), &["paths.cl", "lines......:", "branches...:"]);
    let page = tree(&folder.path().join("html")).into_iter().find(|name| name.ends_with("paths.cl.gcov.html")).unwrap();
    let page = fs::read(folder.path().join("html").join(page)).unwrap();
    assert_contains(&page, &[&format!("{} :             x /= 2;", model().lines[&5]), " 0 :     out[0] = 1;"]);
}

/// Runs `body` on every back end, and gives the one file that it covers, which must be the same each time.
fn on_each_backend(body: impl Fn(&Session)) -> Covered {
    let mut reports = Vec::from_iter(BACKENDS.into_iter().chain(wide_backends()).chain([""]).map(|backend| {
        let folder = tempfile::tempdir().unwrap();
        let (report, sources) = (folder.path().join("k.info"), folder.path().to_str().unwrap());
        let variables = [
            ("CRANECL_BACKEND", backend),
            ("CRANECL_COVERAGE", report.to_str().unwrap()),
            ("CRANECL_SOURCES", sources),
        ];
        let output = in_own_process(&variables, || body(&Session::new()));
        assert_eq!((output.status.success(), text(&output.stderr)), (true, "".into()), "{backend}");
        (!is_own_process()).then(|| read_report(&report).into_values().collect::<Vec<_>>())
    }));
    assert!(reports.iter().all(|report| *report == reports[0]), "{reports:#?}");
    let [only] = reports.swap_remove(0).unwrap().try_into().unwrap();
    only
}

#[test]
fn work_items_that_start_again_in_other_code_are_counted_once() {
    let source = "kernel void k(global int *out, global const int *in, int n) {
        int id = get_global_id(0), sum = 0;
        for (int i = 0; i < n % 4; i++)
            sum += in[min(id + 3, n - 1)];
        if (id < n)
            out[id] = sum + in[id % 1000];
    }";
    let covered = on_each_backend(|cl| {
        cl.kernel(source).run(8200, &[&cl.zeros::<i32>(8200), &cl.zeros::<i32>(8200), &7011_i32]);
    });
    assert_eq!(lines_of(&covered), [(1, 8200), (2, 8200), (3, 4 * 8200), (4, 3 * 8200), (5, 8200), (6, 7011)]);
    assert_eq!(covered.branches[&(5, 0)], [7011, 1189]);
}

#[test]
fn sub_groups_calls_and_uneven_groups_are_counted() {
    let source = "__attribute__((noinline)) int gcd(int a, int b) {
        if (b == 0) return a;
        return gcd(b, a % b);
    }
    kernel void k(global int *out) {
        int id = get_global_id(0);
        if (id % 3 == 0)
            out[id] = sub_group_non_uniform_reduce_add(gcd(12, 8));
    }";
    let covered = on_each_backend(|cl| {
        let kernel = cl.build(source, "-cl-std=CL3.0").unwrap().kernel("k");
        kernel.run(Range::new(&[100]).local(&[37]), &[&cl.zeros::<i32>(100)]);
    });
    assert_eq!(lines_of(&covered), [(1, 102), (2, 102), (3, 68), (5, 100), (6, 100), (7, 100), (8, 34)]);
}

#[test]
fn a_kernel_with_more_branches_than_are_held_is_counted() {
    let tests = String::from_iter((0..50).map(|bound| format!("if (id < {}) sum++;\n", 100 * bound + 7)));
    let source =
        format!("kernel void k(global int *out) {{ int id = get_global_id(0), sum = 0;\n{tests} out[id] = sum; }}");
    let covered = on_each_backend(|cl| cl.kernel(&source).run(5000, &[&cl.zeros::<i32>(5000)]));
    let expected = (0..50).map(|bound| vec![100 * bound + 7, 4993 - 100 * bound]);
    assert_eq!(Vec::from_iter(covered.branches.into_values()), Vec::from_iter(expected));
}
