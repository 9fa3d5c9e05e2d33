//! Matches the declared type of an intrinsic against the notation in its table.

use lanewright_support::ElementCount;

use crate::{Intrinsic, Signature, TypeId, Types};

/// The letters that can stand for the leading type.
const LEADING: &[u8] = b"IFPAXYV";

/// The set of arguments that must be integer constants, or `None` if `ty` is not a signature of
/// the intrinsic.
pub(super) fn immediates(types: &Types, intrinsic: Intrinsic, ty: TypeId) -> Option<u16> {
    let Some(alternatives) = intrinsic.signature() else { return Some(0) };
    alternatives.split('|').find_map(|pattern| matches(types, pattern, types.signature(ty)))
}

fn matches(types: &Types, pattern: &str, signature: Signature) -> Option<u16> {
    let (result, params) = pattern.split_once(':')?;
    let (params, open_ended) =
        params.strip_suffix('.').map_or((params, false), |rest| (rest, true));
    let (mut letters, mut immediates) = (Vec::new(), 0);
    for letter in params.bytes() {
        if letter == b'#' {
            immediates |= 1 << letters.len();
        } else {
            letters.push((letter, *signature.params.get(letters.len())?));
        }
    }
    if !open_ended && (signature.vararg || letters.len() != signature.params.len()) {
        return None;
    }
    match result.strip_prefix('{').and_then(|fields| fields.strip_suffix('}')) {
        Some(fields) if fields.len() == types.fields(signature.ret).len() => {
            letters.extend(fields.bytes().zip(types.fields(signature.ret).iter().copied()));
        }
        Some(_) => return None,
        None => letters.push((result.as_bytes()[0], signature.ret)),
    }

    let leading = letters.iter().find(|(letter, _)| LEADING.contains(letter)).map(|pair| pair.1);
    let shaped =
        letters.iter().find(|(letter, _)| LEADING.contains(letter) || b"Mq".contains(letter));
    let lanes = shaped.and_then(|pair| types.lanes(pair.1));
    let fit = letters.iter().enumerate().all(|(position, &(letter, ty))| match letter {
        b'=' => ty == letters[position - 1].1,
        _ => fits(types, letter, ty, leading, lanes),
    });
    fit.then_some(immediates)
}

fn fits(
    types: &Types,
    letter: u8,
    ty: TypeId,
    leading: Option<TypeId>,
    lanes: Option<ElementCount>,
) -> bool {
    let (scalar, is_vector) = (types.scalar(ty), types.lanes(ty).is_some());
    let element = leading.map(|leading| types.scalar(leading));
    let shaped = types.lanes(ty) == lanes;
    match letter {
        b'v' => ty == TypeId::VOID,
        b'm' => ty == TypeId::METADATA,
        b'a' => true,
        b'b' => ty == TypeId::I1,
        b'c' => ty == TypeId::I8,
        b'w' => ty == TypeId::I32,
        b'l' => ty == TypeId::I64,
        b'i' => types.is_int(ty),
        b'f' => types.is_float(ty),
        b'p' => types.is_pointer(ty),
        b'I' => shaped && types.is_int(scalar),
        b'F' => shaped && types.is_float(scalar),
        b'P' => shaped && types.is_pointer(scalar),
        b'A' => shaped && types.is_sized(ty),
        b'X' => shaped && is_vector && types.is_int(scalar),
        b'Y' => shaped && is_vector && types.is_float(scalar),
        b'V' => shaped && is_vector,
        b'T' => Some(ty) == leading,
        b'e' => Some(ty) == element,
        b'M' => shaped && scalar == TypeId::I1,
        b'N' => is_vector && scalar == TypeId::I1,
        b'q' => shaped && is_vector && types.is_pointer(scalar),
        b'U' => is_vector && element.is_none_or(|element| element == scalar),
        _ => unreachable!("'{}' is not a letter of the notation", letter as char),
    }
}
