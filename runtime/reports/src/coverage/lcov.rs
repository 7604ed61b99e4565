//! LCOV's tracefile format, as `geninfo(1)` describes it.

use super::FileCoverage;
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

pub fn write_file(out: &mut impl Write, path: &Path, file: &FileCoverage) -> io::Result<()> {
    out.write_all(&[b"TN:\nSF:", path.as_os_str().as_encoded_bytes(), b"\n"].concat())?;

    // The format knows a function by its name alone, which overloads share.
    let mut namesakes = HashMap::<&str, u32>::new();
    file.functions.keys().for_each(|(_, name)| *namesakes.entry(name).or_default() += 1);
    let title = |(line, name): &(u32, String)| {
        let plain = name.replace(|character: char| character.is_control() || character == ',', "_");
        if namesakes[name.as_str()] > 1 { format!("{plain}:{line}") } else { plain }
    };
    file.functions.keys().try_for_each(|function| writeln!(out, "FN:{},{}", function.0, title(function)))?;
    file.functions.iter().try_for_each(|(function, calls)| writeln!(out, "FNDA:{calls},{}", title(function)))?;
    let totals = file.totals();
    writeln!(out, "FNF:{}\nFNH:{}", totals.functions.found, totals.functions.hit)?;

    for on_line in Vec::from_iter(&file.branches).chunk_by(|(a, _), (b, _)| a.at.line == b.at.line) {
        for (block, (branch, outcomes)) in on_line.iter().enumerate() {
            let was_reached = outcomes.iter().any(|&count| count > 0);
            for (outcome, count) in outcomes.iter().enumerate() {
                let taken = if was_reached { count.to_string() } else { "-".into() };
                writeln!(out, "BRDA:{},{block},{outcome},{taken}", branch.at.line)?;
            }
        }
    }
    writeln!(out, "BRF:{}\nBRH:{}", totals.branches.found, totals.branches.hit)?;

    file.lines.iter().try_for_each(|(line, count)| writeln!(out, "DA:{line},{count}"))?;
    writeln!(out, "LF:{}\nLH:{}\nend_of_record", totals.lines.found, totals.lines.hit)
}
