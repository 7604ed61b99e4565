//! One conversion specification: its syntax, its padding, and its integers.

/// The greatest width or precision. It bounds the text of one conversion.
const MAX_FIELD: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Conversion {
    left_justified: bool,
    zero_padded: bool,
    plus: bool,
    space: bool,
    pub alternative: bool,
    width: usize,
    pub precision: Option<usize>,
    pub lanes: usize,
    /// From the length modifier.
    integer_bits: u32,
    pub specifier: u8,
}

fn eat(format: &mut &[u8], prefix: &str) -> bool {
    format.strip_prefix(prefix.as_bytes()).map(|rest| *format = rest).is_some()
}

fn number(format: &mut &[u8]) -> usize {
    let (digits, rest) = format.split_at(format.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *format = rest;
    digits.iter().fold(0, |value: usize, digit| value.saturating_mul(10).saturating_add(usize::from(digit - b'0')))
}

impl Conversion {
    /// Takes what follows a `%` off `format`. `star` gives the argument for a `*`.
    pub fn parse(format: &mut &[u8], star: &mut dyn FnMut() -> Option<i32>) -> Option<Self> {
        let mut this = Self::default();
        loop {
            *match format.first()? {
                b'-' => &mut this.left_justified,
                b'0' => &mut this.zero_padded,
                b'+' => &mut this.plus,
                b' ' => &mut this.space,
                b'#' => &mut this.alternative,
                _ => break,
            } = true;
            *format = &format[1..];
        }
        if eat(format, "*") {
            let width = star()?;
            this.left_justified |= width < 0;
            this.width = width.unsigned_abs() as usize;
        } else {
            this.width = number(format);
        }
        if eat(format, ".") {
            this.precision = if eat(format, "*") { star()?.try_into().ok() } else { Some(number(format)) };
        }
        let is_vector = eat(format, "v");
        this.lanes = if is_vector { number(format) } else { 1 };
        let lengths = [("hh", 8), ("hl", 32), ("h", 16), ("ll", 64), ("l", 64), ("z", 64), ("t", 64), ("j", 64)];
        this.integer_bits = lengths.iter().find(|(modifier, _)| eat(format, modifier)).map_or(32, |&(_, bits)| bits);
        (this.specifier, *format) = format.split_first().map(|(&specifier, rest)| (specifier, rest))?;
        (this.width.max(this.precision.unwrap_or(0)) <= MAX_FIELD).then_some(this)
    }

    pub fn sign(&self, negative: bool) -> &'static str {
        match (negative, self.plus, self.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (_, _, true) => " ",
            _ => "",
        }
    }

    /// Fills the field. Zeros, if they are asked for and `may_zero_pad`, go between the prefix and the body.
    pub fn write_padded(&self, prefix: &str, body: &[u8], may_zero_pad: bool, out: &mut Vec<u8>) {
        let padding = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match (self.left_justified, self.zero_padded && may_zero_pad) {
            (true, _) => (0, 0, padding),
            (false, true) => (0, padding, 0),
            (false, false) => (padding, 0, 0),
        };
        out.extend(std::iter::repeat_n(b' ', before));
        out.extend_from_slice(prefix.as_bytes());
        out.extend(std::iter::repeat_n(b'0', zeros));
        out.extend_from_slice(body);
        out.extend(std::iter::repeat_n(b' ', after));
    }

    pub fn write_text(&self, text: &[u8], out: &mut Vec<u8>) {
        self.write_padded("", text, false, out);
    }

    pub fn write_integer(&self, bits: u64, out: &mut Vec<u8>) {
        let unused = 64 - self.integer_bits;
        let (signed, unsigned) = ((bits << unused) as i64 >> unused, bits << unused >> unused);
        let radix_prefix = |prefix| if self.alternative && unsigned != 0 { prefix } else { "" };
        let (prefix, digits) = match self.specifier {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'x' => (radix_prefix("0x"), format!("{unsigned:x}")),
            b'X' => (radix_prefix("0X"), format!("{unsigned:X}")),
            _ => ("", unsigned.to_string()),
        };
        let digits = digits.trim_start_matches('0');
        let least_zeros = usize::from(self.alternative && self.specifier == b'o');
        let zeros = self.precision.unwrap_or(1).saturating_sub(digits.len()).max(least_zeros);
        self.write_padded(prefix, ("0".repeat(zeros) + digits).as_bytes(), self.precision.is_none(), out);
    }
}
