use super::*;

fn argument(kind: Kind, lane_bytes: u8, lanes: &[u64]) -> Vec<u8> {
    let tag = Tag { kind, lane_bytes, lanes: lanes.len() as u8 };
    let mut bytes = tag.bits().to_le_bytes().to_vec();
    bytes.extend(lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(lane_bytes.into())));
    bytes.resize(tag.packed_bytes() as usize, 0);
    bytes
}

fn int(value: i32) -> Vec<u8> {
    argument(Kind::Signed, 4, &[value as u64])
}

fn printed(text: &str, arguments: &[Vec<u8>]) -> Option<String> {
    let packed = [vec![0; 8], arguments.concat()].concat();
    let mut out = Vec::new();
    format(text.as_bytes(), &packed, &mut |_| b"hello".to_vec(), &mut out).then(|| String::from_utf8(out).unwrap())
}

#[test]
fn integers() {
    for (text, value, expected) in [
        ("%d%%", -12, "-12%"),
        ("%+05i", 12, "+0012"),
        ("%-5d|", 12, "12   |"),
        ("%06.4d", -12, " -0012"),
        ("%.0d", 0, ""),
        ("%u", -1, "4294967295"),
        ("%ld", -1, "-1"),
        ("%hhd", 0x1ff, "-1"),
        ("%#x", 255, "0xff"),
        ("%#X", 0, "0"),
        ("%#o", 8, "010"),
        ("%#.0o", 0, "0"),
        ("%3c", 65, "  A"),
    ] {
        assert_eq!(printed(text, &[int(value)]).unwrap(), expected, "{text}");
    }
    assert_eq!(printed("%*.*d|", &[int(-5), int(3), int(7)]).unwrap(), "007  |");
}

#[test]
fn floats() {
    for (text, value, expected) in [
        ("%f", 10.3456, "10.345600"),
        ("%.0f", 2.5, "2"),
        ("%#.0f", 3.5, "4."),
        ("%+08.2f", -0.0, "-0000.00"),
        ("%e", 1234.5, "1.234500e+03"),
        ("%.1E", 9.99e-100, "1.0E-99"),
        ("%g", 100000.0, "100000"),
        ("%g", 999999.5, "1e+06"),
        ("%g", 0.0001, "0.0001"),
        ("%g", 0.0, "0"),
        ("%#.3g", 1.0, "1.00"),
        ("%a", 0.1, "0x1.999999999999ap-4"),
        ("%a", 1.0, "0x1p+0"),
        ("%.2A", 0.1, "0X1.9AP-4"),
        ("%.0a", 1.5, "0x2p+0"),
        ("%a", 0.0, "0x0p+0"),
        ("%05f", f64::NEG_INFINITY, " -inf"),
        ("%F", -f64::NAN, "NAN"),
    ] {
        assert_eq!(printed(text, &[argument(Kind::Float, 8, &[value.to_bits()])]).unwrap(), expected, "{text}");
    }
}

#[test]
fn vectors_strings_and_pointers() {
    let floats = argument(Kind::Float, 4, &[1f32, 2.5, -3.0].map(|lane| lane.to_bits().into()));
    let bytes = argument(Kind::Unsigned, 1, &[0xfa, 0xfb]);
    assert_eq!(printed("%2.2v3hlf %#v2hhx", &[floats, bytes]).unwrap(), "1.00,2.50,-3.00 0xfa,0xfb");
    let string = argument(Kind::String, 8, &[0x1000]);
    assert_eq!(printed("%5.2s %p", &[string.clone(), string]).unwrap(), "   he 0x1000");
}

#[test]
fn a_format_that_does_not_fit_fails() {
    for text in ["%d %d", "%s", "%v4d", "%", "%n", "%99999999999999999999d"] {
        assert_eq!(printed(text, &[int(1)]), None, "{text}");
    }
}
