use crate::lanes::Ty::{self, *};
use crate::lanes::{Column, INTEGERS, check, inputs};

/// Two operands of a type, and a third that gives each vector an offset and a count, as `256 * offset + count`.
fn operands(ty: Ty, width: usize) -> Vec<Column> {
    let bits = u64::from(ty.bits());
    let places = [0, 1, 2, bits / 2 - 1, bits / 2, bits - 1, bits];
    let fields = places.into_iter().flat_map(|offset| places.map(|count| (offset, count)));
    let fields = fields.filter(|(offset, count)| offset + count <= bits).map(|(offset, count)| offset << 8 | count);
    let mut columns = inputs(&[ty, ty], 300);
    let lanes = fields.cycle().flat_map(|field| vec![field; width]).take(columns[0].lanes.len()).collect();
    columns.push(Column { ty: Uint, lanes });
    columns
}

#[test]
fn fields_of_every_extent_are_inserted_and_extracted() {
    for (ty, width) in INTEGERS.into_iter().flat_map(|ty| [(ty, 1), (ty, 3)]) {
        let columns = operands(ty, width);
        let field = if width == 1 { "c >> 8, c & 255" } else { "c.x >> 8, c.x & 255" };
        let place = |x: &[u64]| (x[2] >> 8, x[2] & 255);
        let unsigned = |x: &[u64]| (i128::from(x[0]) >> place(x).0) % (1 << place(x).1);
        check(ty, &format!("bitfield_insert(a, b, {field})"), width, &columns, |x| {
            let (offset, count) = place(x);
            let bit = |at: u64| if (offset..offset + count).contains(&at) { x[1] >> (at - offset) } else { x[0] >> at };
            (0..ty.bits().into()).map(|at| (bit(at) & 1) << at).sum()
        });
        check(ty, &format!("bitfield_extract_unsigned(a, {field})"), width, &columns, |x| ty.wrap(unsigned(x)));
        check(ty, &format!("bitfield_extract_signed(a, {field})"), width, &columns, |x| {
            let range = 1 << place(x).1;
            ty.wrap(if 2 * unsigned(x) >= range { unsigned(x) - range } else { unsigned(x) })
        });
    }
}

#[test]
fn bits_are_reversed_within_the_type() {
    for ty in INTEGERS {
        check(ty, "bit_reverse(a)", 2, &inputs(&[ty], 100), |x| x[0].reverse_bits() >> (64 - ty.bits()));
    }
}
