use crate::lanes::Ty::{self, *};
use crate::lanes::{REALS, check, inputs};
use crate::program::build;
use cranecl_ir::{MemoryOrder, MemoryScope, Op};

/// Applies a call to an object `*p` that holds `a`, and checks both what it gives and what it leaves.
fn check_update(ty: Ty, object: &str, call: &str, update: impl Fn(i128, i128, i128) -> i128) {
    let columns = inputs(&[ty; 3], 0);
    let pointer = format!("volatile {object} *p = ({object} *)&as[i];");
    check(ty, &format!("({{ {pointer} {call}; }})"), 1, &columns, |x| x[0]);
    check(ty, &format!("({{ {pointer} {call}; as[i]; }})"), 1, &columns, |x| {
        ty.wrap(update(ty.whole(x[0]), ty.whole(x[1]), ty.whole(x[2])))
    });
}

type Update = fn(i128, i128, i128) -> i128;

const UPDATES: [(&str, Update); 7] = [
    ("add", |a, b, _| a + b),
    ("sub", |a, b, _| a - b),
    ("and", |a, b, _| a & b),
    ("or", |a, b, _| a | b),
    ("xor", |a, b, _| a ^ b),
    ("min", |a, b, _| a.min(b)),
    ("max", |a, b, _| a.max(b)),
];

#[test]
fn legacy_functions_give_the_old_value() {
    let named = [Int, Uint].map(|ty| ("atomic", ty)).into_iter().chain([Int, Uint, Long, Ulong].map(|ty| ("atom", ty)));
    for (prefix, ty) in named {
        let legacy =
            |call: &str, update: Update| check_update(ty, &format!("global {ty}"), &format!("{prefix}_{call}"), update);
        for (name, update) in UPDATES {
            legacy(&format!("{name}(p, b)"), update);
        }
        legacy("inc(p)", |a, _, _| a + 1);
        legacy("dec(p)", |a, _, _| a - 1);
        legacy("xchg(p, b)", |_, b, _| b);
        legacy("cmpxchg(p, b, c)", |a, b, c| if a == b { c } else { a });
    }
    check_update(Float, "global float", "atomic_xchg(p, b)", |_, b, _| b);
}

/// An address space, what follows a function's name, and what follows its operands: an order, and a scope.
const FORMS: [[&str; 4]; 5] = [
    ["global", "", "", ""],
    ["global", "_explicit", ", memory_order_relaxed", ""],
    ["global", "_explicit", ", memory_order_relaxed", ", memory_scope_work_group"],
    ["generic", "", "", ""],
    ["generic", "_explicit", ", i % 2 ? memory_order_seq_cst : memory_order_relaxed", ", 1 + i % 4"],
];

#[test]
fn c11_functions_work_in_each_form() {
    for [space, form, order, scope] in FORMS {
        for ty in [Int, Uint, Long, Ulong, Half, Float, Double] {
            let c11 = |call: String, update: Update| check_update(ty, &format!("{space} atomic_{ty}"), &call, update);
            for (name, update) in UPDATES.into_iter().filter(|_| !ty.is_real()) {
                c11(format!("atomic_fetch_{name}{form}(p, b{order}{scope})"), update);
            }
            c11(format!("atomic_load{form}(p{order}{scope})"), |a, _, _| a);
            c11(format!("atomic_store{form}(p, b{order}{scope}); a"), |_, b, _| b);
            c11("atomic_init(p, b); a".into(), |_, b, _| b);
            c11(format!("atomic_exchange{form}(p, b{order}{scope})"), |_, b, _| b);
            for strength in ["strong", "weak"].into_iter().filter(|_| ty != Half) {
                let swap = format!("atomic_compare_exchange_{strength}{form}(p, &b, c{order}{order}{scope})");
                let bits = ty.integer(false);
                let call = format!("bool equal = as_{bits}(a) == as_{bits}(b); {swap} == equal ? b : 7");
                c11(call, |a, b, c| if a == b { c } else { a });
            }
        }
        let flag = format!(
            "({{ {space} atomic_flag *f = (global atomic_flag *)&as[i];
                atomic_flag_clear{form}(f{order}{scope});
                int first = atomic_flag_test_and_set{form}(f{order}{scope});
                first + 2 * atomic_flag_test_and_set{form}(f{order}{scope}); }})"
        );
        check(Int, &flag, 1, &inputs(&[Int], 0), |_| 2);
    }
}

#[test]
fn floats_are_added_and_compared() {
    type Update = fn(f64, f64) -> f64;
    let updates: [(&str, Update); 4] =
        [("add", |a, b| a + b), ("sub", |a, b| a - b), ("min", f64::min), ("max", f64::max)];
    for ([space, form, order, scope], ty) in FORMS.into_iter().flat_map(|form| REALS.map(|ty| (form, ty))) {
        let columns = inputs(&[ty; 2], 100);
        for (name, update) in updates {
            let call = format!("atomic_fetch_{name}{form}(({space} atomic_{ty} *)&as[i], b{order}{scope})");
            check(ty, &call, 1, &columns, |x| x[0]);
            // Adding zero hides which of two zeros was chosen.
            let left = format!("({{ {call}; as[i] + 0; }})");
            check(ty, &left, 1, &columns, |x| ty.lane(update(ty.number(x[0]), ty.number(x[1])) + 0.0));
        }
    }
}

#[test]
fn fences_on_global_memory_can_reach_other_groups() {
    for (call, order) in [
        ("mem_fence(CLK_GLOBAL_MEM_FENCE)", MemoryOrder::AcquireRelease),
        ("read_mem_fence(CLK_GLOBAL_MEM_FENCE)", MemoryOrder::Acquire),
        ("write_mem_fence(CLK_GLOBAL_MEM_FENCE)", MemoryOrder::Release),
        (
            "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device)",
            MemoryOrder::SequentiallyConsistent,
        ),
    ] {
        let module = build(&format!("kernel void test() {{ {call}; }}"));
        let mut instructions = module.functions.values().flat_map(|f| &f.body).flat_map(|body| body.values.values());
        assert!(instructions.any(|instruction| instruction.op == Op::Fence(order, MemoryScope::Device)), "{call}");
    }
}
