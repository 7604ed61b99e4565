use crate::lanes::Ty::{self, *};
use crate::lanes::{Column, REALS, evaluate, inputs};
use crate::maths_reference::ulp_error;
use crate::random;
use fastrand::Rng;

/// Checks each lane of an expression of two vectors. A scalar result is compared in every lane.
fn check_vectors(expression: &str, width: usize, columns: &[Column], reference: impl Fn(&[f64], &[f64], usize) -> f64) {
    let ty = columns[0].ty;
    let found = evaluate(ty, &format!("({})({expression})", ty.with_width(width)), width, columns);
    for (row, lane) in found.into_iter().enumerate() {
        let vector = |column: &Column| -> Vec<_> {
            column.lanes[row / width * width..][..width].iter().map(|&lane| ty.number(lane)).collect()
        };
        let (a, b) = (vector(&columns[0]), vector(&columns[1]));
        let (found, wanted) = (ty.number(lane), reference(&a, &b, row % width));
        let near = found == wanted || ulp_error(ty, found, wanted) <= 4.0;
        assert!(near, "{ty} {expression} of {a:?}, {b:?} has {found:e}, not {wanted:e}");
    }
}

/// Small whole numbers, whose products and sums are exact.
fn whole_numbers(ty: Ty) -> [Column; 2] {
    let mut rng = Rng::with_seed(2);
    [(); 2].map(|()| Column { ty, lanes: (0..480).map(|_| ty.lane((random::unit(&mut rng) * 9.0).trunc())).collect() })
}

fn length(v: &[f64]) -> f64 {
    if v.iter().any(|x| x.is_nan()) { f64::NAN } else { v.iter().fold(0.0, |sum, &x| libm::hypot(sum, x)) }
}

fn distance(a: &[f64], b: &[f64], _: usize) -> f64 {
    length(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
}

fn normalised(v: &[f64], _: &[f64], lane: usize) -> f64 {
    let largest = v.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
    let scaled: Vec<_> = v.iter().map(|&x| if x.is_infinite() { x.signum() } else { x / largest }).collect();
    if v.iter().all(|&x| x == 0.0) { v[lane] } else { scaled[lane] / length(&scaled) }
}

#[test]
fn products_and_distances_match_their_definitions() {
    for ty in REALS {
        let columns = whole_numbers(ty);
        for width in 1..=4 {
            check_vectors("dot(a, b)", width, &columns, |a, b, _| a.iter().zip(b).map(|(a, b)| a * b).sum());
            check_vectors("distance(a, b)", width, &columns, distance);
        }
        for width in [3, 4] {
            check_vectors("cross(a, b)", width, &columns, |a, b, lane| {
                let (j, k) = ((lane + 1) % 3, (lane + 2) % 3);
                if lane == 3 { 0.0 } else { a[j] * b[k] - a[k] * b[j] }
            });
        }
    }
}

#[test]
fn lengths_neither_overflow_nor_underflow() {
    for ty in REALS {
        for width in 1..=4 {
            let columns = inputs(&[ty, ty], 1000);
            for (name, operand) in [("a", 0), ("b", 1)] {
                check_vectors(&format!("length({name})"), width, &columns, |a, b, _| length([a, b][operand]));
                let reference = |a: &[f64], b: &[f64], lane| normalised([a, b][operand], b, lane);
                check_vectors(&format!("normalize({name})"), width, &columns, reference);
            }
        }
    }
}

#[test]
fn fast_forms_agree_on_moderate_vectors() {
    let columns = whole_numbers(Float);
    for width in 1..=4 {
        check_vectors("fast_length(a)", width, &columns, |a, _, _| length(a));
        check_vectors("fast_distance(a, b)", width, &columns, distance);
        check_vectors("fast_normalize(a)", width, &columns, normalised);
    }
}
