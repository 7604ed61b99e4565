use crate::lanes::Ty::{self, *};
use crate::lanes::{Column, REALS, WIDTHS, check, evaluate, inputs};
use crate::maths_reference::{BINARY, UNARY, bound, powr, ulp_error};

const ROWS: usize = 2000;

/// Checks an expression against a reference, which gives nothing for operands outside the function's domain.
fn check_near(expression: &str, columns: &[Column], ulps: f64, reference: impl Fn(&[f64]) -> Option<f64>) {
    let ty = columns[0].ty;
    for (row, lane) in evaluate(ty, expression, 1, columns).into_iter().enumerate() {
        let operands: Vec<_> = columns.iter().map(|column| column.ty.number(column.lanes[row])).collect();
        let Some(wanted) = reference(&operands) else { continue };
        let found = ty.number(lane);
        let error = ulp_error(ty, found, wanted);
        assert!(
            error <= bound(ty, ulps),
            "{ty} {expression} of {operands:?} is {found:e}, {error} ulps from {wanted:e}"
        );
    }
}

#[test]
fn functions_of_one_number_are_within_their_bounds() {
    for ty in REALS {
        let columns = inputs(&[ty], ROWS);
        for function in UNARY {
            check_near(&format!("{}(a)", function.name), &columns, function.ulps, |x| Some((function.reference)(x[0])));
        }
        // It has no bound, and loses accuracy only around its negative zeros.
        check_near("lgamma(a)", &columns, 16.0, |x| (!(-20.0..-2.0).contains(&x[0])).then(|| libm::lgamma(x[0])));
        if ty != Half {
            check_near("lgamma(a) - 1000", &columns, 16.0, |x| (x[0] < 100.0).then(|| libm::lgamma(x[0]) - 1000.0));
        }
    }
}

#[test]
fn functions_of_two_numbers_are_within_their_bounds() {
    for ty in REALS {
        for function in BINARY {
            let columns = inputs(&[ty, if function.takes_int { Int } else { ty }], ROWS);
            let reference = |x: &[f64]| Some((function.reference)(x[0], x[1]));
            check_near(&format!("{}(a, b)", function.name), &columns, function.ulps, reference);
        }
    }
}

#[test]
fn fast_functions_meet_the_bound_of_half_functions() {
    let normal = |x: f64| (x as f32).is_normal() && x.abs() < 1e38 || x == 0.0 || !x.is_finite();
    let columns = inputs(&[Float, Float], ROWS);
    for prefix in ["native", "half"] {
        let near = |call: &str, reference: &dyn Fn(f64, f64) -> f64, greatest: f64| {
            check_near(&format!("{prefix}_{call}"), &columns, 8192.0, |x| {
                let wanted = reference(x[0], x[1]);
                (normal(x[0]) && normal(x[1]) && normal(wanted) && x[0].abs() <= greatest).then_some(wanted)
            });
        };
        for name in ["exp", "exp2", "exp10", "log", "log2", "log10", "sqrt", "rsqrt", "sin", "cos", "tan"] {
            let function = UNARY.iter().find(|function| function.name == name).unwrap();
            let greatest = if ["sin", "cos", "tan"].contains(&name) { 65536.0 } else { f64::INFINITY };
            near(&format!("{name}(a)"), &|x, _| (function.reference)(x), greatest);
        }
        near("recip(a)", &|x, _| 1.0 / x, f64::INFINITY);
        near("divide(a, b)", &|x, y| x / y, f64::INFINITY);
        near("powr(a, b)", &powr, f64::INFINITY);
    }
}

#[test]
fn familiar_values_are_exact() {
    let facts = [
        "cos(0 * a) == 1 && cospi(0 * a) == 1 && sin((T)M_PI_2) == 1 && cos((T)M_PI) == -1 && sinpi((T)0.5) == 1",
        "4 * atan((T)1) == (T)M_PI && acos((T)-1) == (T)M_PI && 2 * asin((T)1) == (T)M_PI",
        "acospi((T)-1) == 1 && atanpi((T)INFINITY) == 0.5f && atan2pi((T)INFINITY, (T)-INFINITY) == 0.75f",
        "exp(0 * a) == 1 && cosh(0 * a) == 1 && erfc(0 * a) == 1 && erf((T)INFINITY) == 1 && tanh((T)INFINITY) == 1",
        "expm1((T)-INFINITY) == -1 && erfc((T)-INFINITY) == 2",
        "pow(a, (T)3) == a * a * a && pown(-a, 3) == -a * a * a && cbrt(a * a * a) == a && rootn(a * a, 2) == a",
        "exp2(a) == ldexp((T)1, (int)a) && log2(exp2(a)) == a && pow((T)2, a) == exp2(a) && hypot(3 * a, 4 * a) == 5 * a",
        "a > 10 || (log10(pow((T)10, a)) == a && exp10(a) == pow((T)10, a) && tgamma(a + 1) == a * tgamma(a))",
    ];
    for ty in REALS {
        let greatest = if ty == Half { 4 } else { 96 };
        let columns = [Column { ty, lanes: (1..=greatest).map(|n| ty.lane(n.into())).collect() }];
        for fact in facts {
            check(Int, &fact.replace("(T)", &format!("({ty})")), 1, &columns, |_| 1);
        }
    }
}

#[test]
fn small_powers_are_close_though_they_are_products() {
    for ty in [Float, Double] {
        let columns = inputs(&[ty], ROWS);
        for halves in -17..=17 {
            let exponent = f64::from(halves) / 2.0;
            check_near(&format!("pow(a, ({ty}){exponent:?})"), &columns, 2.0, |x| Some(libm::pow(x[0], exponent)));
            check_near(&format!("pown(a, {halves})"), &columns, 2.0, |x| Some(libm::pow(x[0], halves.into())));
        }
    }
}

#[test]
fn sines_stay_within_one() {
    for ty in REALS {
        let peak = ty.lane(std::f64::consts::FRAC_PI_2);
        let columns = [Column { ty, lanes: (peak - 2400..peak + 2400).collect() }];
        check(Int, "sin(a) <= 1 && cos(2 * a) >= -1", 1, &columns, |_| 1);
    }
}

fn neighbour(ty: Ty, x: f64, y: f64) -> f64 {
    match ty {
        Half if x == 0.0 && y.abs() > 0.0 => Half.number(1).copysign(y),
        Half if x.abs() < y * x.signum() => Half.number(Half.lane(x) + 1),
        Half if x.abs() > y * x.signum() => Half.number(Half.lane(x) - 1),
        Float => libm::nextafterf(x as f32, y as f32).into(),
        _ => libm::nextafter(x, y),
    }
}

#[test]
fn selections_and_steps_are_exact() {
    for ty in REALS {
        let columns = inputs(&[ty, ty, ty], 300);
        let exact = |expression: &str, reference: &dyn Fn(f64, f64, f64) -> f64| {
            check(ty, expression, 1, &columns, |x| {
                ty.lane(reference(ty.number(x[0]), ty.number(x[1]), ty.number(x[2])))
            });
        };
        // Adding zero hides which of two zeros was chosen, which is unspecified.
        for name in ["fmax", "max"] {
            exact(&format!("{name}(a, b) + 0"), &|a, b, _| a.max(b) + 0.0);
        }
        for name in ["fmin", "min"] {
            exact(&format!("{name}(a, b) + 0"), &|a, b, _| a.min(b) + 0.0);
        }
        exact("clamp(a, b, c) + 0", &|a, b, c| a.max(b).min(c) + 0.0);
        let by_size =
            |a: f64, b: f64| if a.abs() < b.abs() { Some((a, b)) } else { (b.abs() < a.abs()).then_some((b, a)) };
        exact("maxmag(a, b) + 0", &|a, b, _| by_size(a, b).map_or(a.max(b), |sorted| sorted.1) + 0.0);
        exact("minmag(a, b) + 0", &|a, b, _| by_size(a, b).map_or(a.min(b), |sorted| sorted.0) + 0.0);
        exact("copysign(a, b)", &|a, b, _| a.copysign(b));
        exact("nextafter(a, b)", &|a, b, _| neighbour(ty, a, b));
        exact(&format!("nan(as_{}(a))", ty.integer(false)), &|_, _, _| f64::NAN);
        let fused = |ty: Ty, a: f64, b: f64, c: f64| match ty {
            Float => libm::fmaf(a as f32, b as f32, c as f32).into(),
            _ => libm::fma(a, b, c),
        };
        exact("fma(a, b, c)", &|a, b, c| fused(ty, a, b, c));
        let working = if ty == Half { Float } else { ty };
        exact("mad(a, b, c)", &|a, b, c| fused(working, a, b, c));
        exact("mix(a, b, c)", &|a, b, c| fused(working, working.number(working.lane(b - a)), c, a));
        check_near(&format!("({ty})(smoothstep(({ty})-2, ({ty})2, a) + 1)"), &columns, 2.0, |x| {
            let t = ((x[0] + 2.0) / 4.0).clamp(0.0, 1.0);
            let smooth = t * t * (3.0 - 2.0 * t);
            (!t.is_nan()).then_some(ty.number(ty.lane(smooth)) + 1.0)
        });
    }
}

#[test]
fn second_results_are_stored() {
    for ty in REALS {
        let columns = inputs(&[ty, ty], 200);
        for width in WIDTHS {
            let both = |call: &str, second: Ty, reference: &dyn Fn(f64, f64) -> (f64, f64)| {
                let wanted = |x: &[u64]| reference(ty.number(x[0]), ty.number(x[1]));
                let declare = format!("{} p;", second.with_width(width));
                check(ty, &format!("({{ {declare} {call}; }})"), width, &columns, |x| ty.lane(wanted(x).0));
                check(second, &format!("({{ {declare} {call}; p; }})"), width, &columns, |x| match second {
                    Int => Int.wrap(wanted(x).1 as i128),
                    _ => ty.lane(wanted(x).1),
                });
            };
            both("modf(a, &p)", ty, &|a, _| libm::modf(a));
            both("fract(a, &p)", ty, &|a, _| match a {
                _ if a == 0.0 || a.is_infinite() => (0f64.copysign(a), a),
                _ => ((a - a.floor()).clamp(0.0, neighbour(ty, 1.0, 0.0)), a.floor()),
            });
            both(&format!("modf(a, (generic {} *)&p)", ty.with_width(width)), ty, &|a, _| libm::modf(a));
            both("frexp(a, &p)", Int, &|a, _| (libm::frexp(a).0, libm::frexp(a).1.into()));
            if width <= 2 {
                both("remquo(a, b, &p)", Int, &|a, b| (libm::remquo(a, b).0, (libm::remquo(a, b).1 % 128).into()));
            }
        }
    }
}

#[test]
fn paired_functions_agree_with_single_ones() {
    for ty in REALS {
        let columns = inputs(&[ty], 300);
        let sincos = format!("({{ {ty} c, s = sincos(a, &c); !isfinite(a) || (s == sin(a) && c == cos(a)); }})");
        check(Int, &sincos, 1, &columns, |_| 1);
        check(Int, "({ int s; lgamma_r(a, &s) == lgamma(a) || isnan(a) ? s : 2; })", 1, &columns, |x| {
            let x = ty.number(x[0]);
            if x.is_nan() || (x <= 0.0 && x == x.floor()) { 0 } else { Int.wrap(libm::lgamma_r(x).1.into()) }
        });
        let ilogb = "ilogb(a) - (a == 0 ? FP_ILOGB0 : isnan(a) ? FP_ILOGBNAN : 0)";
        check(Int, ilogb, 1, &columns, |x| match ty.number(x[0]) {
            x if x == 0.0 || x.is_nan() => 0,
            x => Int.wrap(libm::ilogb(x).into()),
        });
    }
}

#[test]
fn vectors_give_what_scalars_do() {
    for ty in REALS {
        let columns = inputs(&[ty], 100);
        let expression = format!("sin(a) + fmax(a, ({ty})2) + ldexp(a, 3) + mix(a, -a, ({ty})0.25)");
        let scalars = evaluate(ty, &expression, 1, &columns);
        for width in WIDTHS {
            let lanes = evaluate(ty, &expression, width, &columns);
            assert!(lanes.iter().zip(&scalars).all(|(&a, &b)| ty.same(a, b)), "{ty}{width}");
        }
    }
}
