//! The lines of a file that no program was built from. Without its build options it can't be compiled, so they are
//! told by their look.

use crate::sources::skeleton;

/// Those in a function's body with a semicolon or a parenthesis, and those that open one.
pub fn lines_with_code(text: &str) -> Vec<u32> {
    let (mut found, mut depth, mut is_body, mut previous, mut directive_goes_on) = (Vec::new(), 0_u32, false, 0, false);
    for line in skeleton(text).chunk_by(|(_, a), (_, b)| a.line == b.line) {
        let is_directive = directive_goes_on || line[0].0 == b'#';
        directive_goes_on = is_directive && line[line.len() - 1].0 == b'\\';
        let mut has_code = false;
        for &(byte, _) in line.iter().filter(|_| !is_directive) {
            match byte {
                b'{' if depth == 0 => (depth, is_body, has_code) = (1, previous == b')', has_code || previous == b')'),
                b'{' => depth += 1,
                b'}' => depth = depth.saturating_sub(1),
                b';' | b'(' => has_code |= depth > 0 && is_body,
                _ => {}
            }
            previous = byte;
        }
        found.extend(has_code.then_some(line[0].1.line));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_functions_have_code() {
        let text = "#define F(x) { \\\n x; }\nstruct s {\n int a;\n};\nvoid f(int a) {\n // a;\n if (a)\n  a++;\n}\n";
        assert_eq!(lines_with_code(text), [6, 8, 9]);
    }
}
