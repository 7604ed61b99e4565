//! Scalar types, inputs for them, and a way to evaluate an expression on many inputs. A lane is its bits.

use crate::half_reference::{from_half, to_half};
use crate::program::{address, build, line, run};
use crate::random;
use fastrand::Rng;
use std::fmt::{self, Display, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}
use Ty::*;

pub const INTEGERS: [Ty; 8] = [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong];
pub const REALS: [Ty; 3] = [Half, Float, Double];
pub const SCALARS: [Ty; 11] = [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Half, Float, Double];
pub const WIDTHS: [usize; 6] = [1, 2, 3, 4, 8, 16];
/// A count of lanes that every width divides.
pub const BATCH: usize = 48;

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Ty {
    pub fn bits(self) -> u32 {
        match self {
            Char | Uchar => 8,
            Short | Ushort | Half => 16,
            Int | Uint | Float => 32,
            Long | Ulong | Double => 64,
        }
    }

    pub fn is_real(self) -> bool {
        REALS.contains(&self)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }

    /// The integer type of the same size.
    pub fn integer(self, signed: bool) -> Ty {
        INTEGERS.into_iter().find(|ty| ty.bits() == self.bits() && ty.is_signed() == signed).unwrap()
    }

    pub fn wrap(self, value: i128) -> u64 {
        value as u64 & u64::MAX >> (64 - self.bits())
    }

    pub fn saturate(self, value: i128) -> u64 {
        let least = if self.is_signed() { -1 << (self.bits() - 1) } else { 0 };
        self.wrap(value.clamp(least, least + (1 << self.bits()) - 1))
    }

    pub fn whole(self, lane: u64) -> i128 {
        let negative = self.is_signed() && lane >> (self.bits() - 1) != 0;
        i128::from(lane) - (i128::from(negative) << self.bits())
    }

    /// A lane of any type as a number.
    pub fn number(self, lane: u64) -> f64 {
        match self {
            Half => from_half(lane),
            Float => f32::from_bits(lane as u32).into(),
            Double => f64::from_bits(lane),
            _ => self.whole(lane) as f64,
        }
    }

    /// The nearest lane of a floating-point type.
    pub fn lane(self, value: f64) -> u64 {
        match self {
            Half => to_half(value, "_rte"),
            Float => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    pub fn least_normal(self) -> f64 {
        self.number(1 << self.mantissa_bits())
    }

    pub fn mantissa_bits(self) -> u32 {
        self.lane(f64::INFINITY).trailing_zeros()
    }

    /// Whether two lanes have the same bits, or are both NaN.
    pub fn same(self, a: u64, b: u64) -> bool {
        a == b || (self.number(a).is_nan() && self.number(b).is_nan())
    }

    pub fn with_width(self, width: usize) -> String {
        format!("{self}{}", suffix(width))
    }

    pub fn edges(self) -> Vec<u64> {
        if !self.is_real() {
            let top = 1i128 << (self.bits() - 1);
            return [0, 1, 2, 3, -1, -2, -3, top, top - 1, top + 1, top / 2].map(|value| self.wrap(value)).to_vec();
        }
        let (one, infinity) = (self.lane(1.0), self.lane(f64::INFINITY));
        let least_normal = 1 << self.mantissa_bits();
        let odd_whole = (least_normal + 1) as f64;
        let by_bits = [1, least_normal - 1, least_normal, one - 1, one + 1, self.lane(0.5) - 1, infinity - 1];
        let by_value = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, odd_whole, f64::INFINITY, f64::NAN].map(|x| self.lane(x));
        by_bits.into_iter().chain(by_value).flat_map(|lane| [lane, lane | 1 << (self.bits() - 1)]).collect()
    }
}

/// What follows a name for a vector width.
pub fn suffix(width: usize) -> String {
    if width == 1 { String::new() } else { width.to_string() }
}

/// One operand's lanes.
pub struct Column {
    pub ty: Ty,
    pub lanes: Vec<u64>,
}

/// Operands: every pair of edge values for the first two, then at least `random` more rows.
pub fn inputs(types: &[Ty], random: usize) -> Vec<Column> {
    let edges: Vec<_> = types.iter().take(2).map(|ty| ty.edges()).collect();
    let pairs = edges.iter().map(Vec::len).product::<usize>();
    let mut generator = Rng::with_seed(1);
    let mut column = |index: usize, ty: Ty| {
        let lane = |row: usize| match index {
            0 if row < pairs => edges[0][row % edges[0].len()],
            1 if row < pairs => edges[1][row / edges[0].len()],
            _ => random::lane(&mut generator, ty),
        };
        Column { ty, lanes: (0..(pairs + random).next_multiple_of(BATCH)).map(lane).collect() }
    };
    types.iter().enumerate().map(|(index, &ty)| column(index, ty)).collect()
}

pub fn to_bytes(ty: Ty, lanes: &[u64]) -> Vec<u8> {
    lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(ty.bits() as usize / 8)).collect()
}

pub fn from_bytes(ty: Ty, bytes: &[u8]) -> Vec<u64> {
    let lane = |bytes: &[u8]| bytes.iter().rev().fold(0, |lane, &byte| lane << 8 | u64::from(byte));
    bytes.chunks(ty.bits() as usize / 8).map(lane).collect()
}

/// The lanes of an expression in `a`, `b` and `c`, which all have this width. Its type must be exactly the result's.
pub fn evaluate(result: Ty, expression: &str, width: usize, columns: &[Column]) -> Vec<u64> {
    let (mut params, mut loads) = (String::new(), String::new());
    for (name, Column { ty, .. }) in ('a'..).zip(columns) {
        let load = if width == 1 { format!("{name}s[i]") } else { format!("vload{width}(i, {name}s)") };
        write!(params, ", global {ty} *{name}s").unwrap();
        write!(loads, "{} {name} = {load};", ty.with_width(width)).unwrap();
    }
    let store = if width == 1 { "out[i] = r".into() } else { format!("vstore{width}(r, i, out)") };
    let source = format!(
        "kernel void test(global {result} *out{params}) {{
            size_t i = get_global_id(0);
            {loads}
            {} r = as_{0}({expression});
            {store};
        }}",
        result.with_width(width)
    );
    let rows = columns[0].lanes.len();
    let mut buffers = vec![to_bytes(result, &vec![0; rows])];
    buffers.extend(columns.iter().map(|column| to_bytes(column.ty, &column.lanes)));
    let arguments: Vec<_> = buffers.iter_mut().map(|buffer| address(buffer)).collect();
    run(&build(&source), line(rows / width, 1), &arguments);
    from_bytes(result, &buffers[0])
}

/// Checks that an expression gives exactly what the reference makes of each row of operands.
pub fn check(result: Ty, expression: &str, width: usize, columns: &[Column], reference: impl Fn(&[u64]) -> u64) {
    let types: Vec<_> = columns.iter().map(|column| column.ty.with_width(width)).collect();
    for (row, found) in evaluate(result, expression, width, columns).into_iter().enumerate() {
        let operands: Vec<_> = columns.iter().map(|column| column.lanes[row]).collect();
        let wanted = reference(&operands);
        assert!(result.same(found, wanted), "{expression} of {types:?} {operands:#x?} is {found:#x}, not {wanted:#x}");
    }
}
