//! What stays of a source however it is saved and loaded: its visible ASCII characters outside comments.

/// Both count from 1, and the column is in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// As the compiler numbers them.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.strip_prefix('\u{feff}').unwrap_or(text).lines().flat_map(|line| line.split('\r'))
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Code,
    Quotes(u8),
    LineComment,
    BlockComment,
}

pub fn skeleton(text: &str) -> Vec<(u8, Position)> {
    let (mut kept, mut within) = (Vec::new(), Within::Code);
    for (line, whole) in (1..).zip(lines(text)) {
        let mut rest = whole.as_bytes();
        while !rest.is_empty() {
            let (length, next) = match (within, rest) {
                (Within::Code, [b'/', b'/', ..]) => (2, Within::LineComment),
                (Within::Code, [b'/', b'*', ..]) => (2, Within::BlockComment),
                (Within::Code, &[quote @ (b'"' | b'\''), ..]) => (1, Within::Quotes(quote)),
                (Within::Quotes(_), [b'\\', _, ..]) => (2, within),
                (Within::Quotes(quote), [byte, ..]) if *byte == quote => (1, Within::Code),
                (Within::BlockComment, [b'*', b'/', ..]) => (2, Within::Code),
                _ => (1, within),
            };
            if [within, next].iter().all(|place| matches!(place, Within::Code | Within::Quotes(_))) {
                let columns = (whole.len() - rest.len()) as u32 + 1..;
                let bytes = rest[..length].iter().zip(columns).filter(|(byte, _)| byte.is_ascii_graphic());
                kept.extend(bytes.map(|(&byte, column)| (byte, Position { line, column })));
            }
            (rest, within) = (&rest[length..], next);
        }
        if within != Within::BlockComment && !whole.trim_end().ends_with('\\') {
            within = Within::Code;
        }
    }
    kept
}

pub fn characters(skeleton: &[(u8, Position)]) -> String {
    skeleton.iter().map(|&(byte, _)| char::from(byte)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_spaces_go_and_strings_stay() {
        let found = skeleton("\u{feff}a /* b\r\n*/ \"//\\\"\" // it's \\\nc\rd é");
        assert_eq!(characters(&found), r#"a"//\""d"#);
        let places = [0, 1, 7].map(|index| (found[index].1.line, found[index].1.column));
        assert_eq!(places, [(1, 1), (2, 4), (4, 1)]);
    }
}
