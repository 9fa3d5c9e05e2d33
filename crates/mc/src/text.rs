//! Numbers, names and strings as an assembler reads them, without the cost of `std::fmt`.

pub fn unsigned(out: &mut Vec<u8>, mut value: u64) {
    let (mut digits, mut start) = ([0; 20], 20);
    loop {
        start -= 1;
        digits[start] = b'0' + (value % 10) as u8;
        value /= 10;
        if value == 0 {
            return out.extend_from_slice(&digits[start..]);
        }
    }
}

pub fn signed(out: &mut Vec<u8>, value: i64) {
    if value < 0 {
        out.push(b'-');
    }
    unsigned(out, value.unsigned_abs());
}

/// What is added to a symbol: nothing for zero, otherwise a sign and a number.
pub fn addend(out: &mut Vec<u8>, value: i64) {
    if value != 0 {
        out.push(if value < 0 { b'-' } else { b'+' });
        unsigned(out, value.unsigned_abs());
    }
}

/// The name of a symbol or a section, in quotes unless it is a plain identifier.
pub fn name(out: &mut Vec<u8>, name: &[u8]) {
    let plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
    // Digits after a leading dot would read as a floating-point number.
    let start = name.strip_prefix(b".").unwrap_or(name).first();
    if !matches!(start, None | Some(b'0'..=b'9' | b'$')) && name.iter().all(plain) {
        return out.extend_from_slice(name);
    }
    out.push(b'"');
    for &byte in name {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}

/// A string literal.
pub fn string(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            b' '..=b'~' => out.push(byte),
            _ => out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
        }
    }
    out.push(b'"');
}

/// The lines that stand for these bytes.
pub fn bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    for line in bytes.chunks(64) {
        out.extend(b"\t.ascii\t");
        string(out, line);
        out.push(b'\n');
    }
}
