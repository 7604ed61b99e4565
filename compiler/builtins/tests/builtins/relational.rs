use crate::lanes::Ty::*;
use crate::lanes::{Column, INTEGERS, REALS, SCALARS, WIDTHS, check, evaluate, inputs};

#[test]
fn tests_give_one_for_scalars_and_all_ones_in_vectors() {
    for ty in REALS {
        let columns = inputs(&[ty, ty], 0);
        for width in WIDTHS {
            let (result, truth) = if width == 1 { (Int, 1) } else { (ty.integer(true), -1) };
            let holds = |call: &str, test: &dyn Fn(f64, f64) -> bool| {
                check(result, call, width, &columns, |x| {
                    result.wrap(truth * i128::from(test(ty.number(x[0]), ty.number(x[1]))))
                });
            };
            holds("isequal(a, b)", &|a, b| a == b);
            holds("isnotequal(a, b)", &|a, b| a != b);
            holds("isgreater(a, b)", &|a, b| a > b);
            holds("isgreaterequal(a, b)", &|a, b| a >= b);
            holds("isless(a, b)", &|a, b| a < b);
            holds("islessequal(a, b)", &|a, b| a <= b);
            holds("islessgreater(a, b)", &|a, b| a.partial_cmp(&b).is_some_and(|order| order.is_ne()));
            holds("isordered(a, b)", &|a, b| a.partial_cmp(&b).is_some());
            holds("isunordered(a, b)", &|a, b| a.partial_cmp(&b).is_none());
            holds("isnan(a)", &|a, _| a.is_nan());
            holds("isinf(a)", &|a, _| a.is_infinite());
            holds("isfinite(a)", &|a, _| a.is_finite());
            holds("isnormal(a)", &|a, _| a.is_finite() && a.abs() >= ty.least_normal());
            holds("signbit(a)", &|a, _| a.is_sign_negative());
        }
    }
}

#[test]
fn any_and_all_read_top_bits() {
    for ty in INTEGERS.into_iter().filter(|ty| ty.is_signed()) {
        for width in WIDTHS {
            // Vectors with no, one, all but one and all lanes negative.
            let negatives = [0, 1, width - 1, width];
            let lane = |negative: bool| ty.wrap(if negative { -2 } else { 3 });
            let lanes = negatives.iter().flat_map(|&count| (0..width).rev().map(move |i| lane(i < count))).collect();
            let expression = format!("({})(any(a) + 2 * all(a))", Int.with_width(width));
            let found = evaluate(Int, &expression, width, &[Column { ty, lanes }]);
            let wanted = negatives.map(|count| u64::from(count > 0) + 2 * u64::from(count == width));
            assert_eq!(found.into_iter().step_by(width).collect::<Vec<_>>(), wanted, "{ty}{width}");
        }
    }
}

#[test]
fn selects_read_scalars_whole_and_vectors_by_top_bits() {
    for ty in SCALARS {
        for width in WIDTHS {
            for signed in [true, false] {
                let holds = |c: u64| if width == 1 { c != 0 } else { c >> (ty.bits() - 1) != 0 };
                let columns = inputs(&[ty.integer(signed), ty, ty], 0);
                check(ty, "select(b, c, a)", width, &columns, |x| if holds(x[0]) { x[2] } else { x[1] });
            }
        }
        check(ty, "bitselect(a, b, c)", 2, &inputs(&[ty; 3], 0), |x| x[0] & !x[2] | x[1] & x[2]);
    }
}

#[test]
fn shuffles_use_the_low_bits_of_the_mask() {
    for ty in SCALARS {
        let mut columns = inputs(&[ty, ty, ty.integer(false)], 0);
        columns.iter_mut().for_each(|column| column.lanes.truncate(96));
        let [a, b, mask] = [0, 1, 2].map(|index| &columns[index].lanes);
        let first = |width: usize| format!(".s{}", &"0123456789abcdef"[..width]);
        for (from, to) in [2, 4, 8, 16].into_iter().flat_map(|from| [2, 4, 8, 16].map(|to| (from, to))) {
            let (source, result) = (first(from), first(to));
            for (call, sources) in [(format!("shuffle(a{source}"), 1), (format!("shuffle2(a{source}, b{source}"), 2)] {
                let found = evaluate(ty, &format!("({{ a{result} = {call}, c{result}); a; }})"), 16, &columns);
                for row in (0..96).filter(|row| row % 16 < to) {
                    let index = mask[row] as usize % (from * sources);
                    let wanted = [a, b][index / from][row / 16 * 16 + index % from];
                    assert_eq!(found[row], wanted, "{call}) of {ty}, from {from} lanes to {to}");
                }
            }
        }
    }
}
