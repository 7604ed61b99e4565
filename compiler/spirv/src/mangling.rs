//! A producer leaves the built-in functions that it does not know as imports, under Clang's symbols for them.

const SPACES: [(&str, &str); 4] =
    [("U3AS1", "global"), ("U3AS2", "constant"), ("U3AS3", "local"), ("U3AS4", "generic")];
const SCALARS: [(&str, &str); 14] = [
    ("c", "char"),
    ("h", "uchar"),
    ("s", "short"),
    ("t", "ushort"),
    ("i", "int"),
    ("j", "uint"),
    ("l", "long"),
    ("m", "ulong"),
    ("Dh", "half"),
    ("f", "float"),
    ("d", "double"),
    ("v", ""),
    ("12memory_order", "uint"),
    ("12memory_scope", "uint"),
];

/// The library's symbol for a function of scalars, vectors and pointers to scalars: `_Z3dotDv4_hS_` is `dot(uchar4,uchar4)`.
pub fn library_symbol(mangled: &str) -> Option<String> {
    let mut rest = mangled.strip_prefix("_Z")?;
    let length = number(&mut rest)?;
    let (name, mut rest) = rest.split_at_checked(length)?;
    let (mut params, mut vectors) = (Vec::new(), Vec::<String>::new());
    // A pointer's parts can be repeated too, and are not counted here.
    let mut has_pointer = false;
    while !rest.is_empty() {
        params.push(if eat(&mut rest, "Dv") {
            let lanes = number(&mut rest).filter(|_| eat(&mut rest, "_"))?;
            vectors.push(format!("{}{lanes}", scalar(&mut rest)?));
            vectors.last()?.clone()
        } else if eat(&mut rest, "P") {
            has_pointer = true;
            pointer(&mut rest)?
        } else if !has_pointer && eat(&mut rest, "S") {
            // `S_` repeats the first vector type, `S0_` the second.
            let index = number(&mut rest).map_or(0, |number| number.saturating_add(1));
            vectors.get(index).filter(|_| eat(&mut rest, "_"))?.clone()
        } else {
            scalar(&mut rest)?.into()
        });
    }
    Some(format!("{name}({})", params.join(",")))
}

fn eat(text: &mut &str, prefix: &str) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

fn number(text: &mut &str) -> Option<usize> {
    let digits;
    (digits, *text) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    digits.parse().ok()
}

fn pointer(text: &mut &str) -> Option<String> {
    let space = SPACES.iter().find(|(code, _)| eat(text, code)).map_or("private", |&(_, name)| name);
    let [volatile, constant, atomic] = [("V", "volatile "), ("K", "const "), ("U7_Atomic", "atomic_")]
        .map(|(code, word)| if eat(text, code) { word } else { "" });
    Some(format!("{space} {constant}{volatile}{atomic}{}*", scalar(text)?))
}

fn scalar(text: &mut &str) -> Option<&'static str> {
    SCALARS.iter().find(|(code, _)| eat(text, code)).map(|&(_, name)| name)
}
