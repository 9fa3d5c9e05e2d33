//! Turns a test of fixed vectors into one of scalable vectors.
//!
//! Where the emulator's `vscale` is known, `<8 x i32>` has the lanes of `<vscale x 2 x i32>` at a
//! `vscale` of four, so the oracle's answers hold for both. The compiler is not told the value.

use super::function::Function;

impl Function {
    /// Changes nothing unless every vector in the function has a scalable twin.
    pub fn make_scalable(&mut self, vscale: usize, small_floats: &[&str]) {
        let convert = |text: &String| convert(text, vscale, small_floats);
        let texts = [&self.body, &self.callee, &self.callee_declaration];
        if let ([Some(body), Some(callee), Some(declaration)], Some(declarations)) =
            (texts.map(convert), self.declarations.iter().map(convert).collect())
        {
            (self.body, self.callee, self.callee_declaration) = (body, callee, declaration);
            self.declarations = declarations;
        }
    }
}

fn convert(text: &str, vscale: usize, small_floats: &[&str]) -> Option<String> {
    let mut converted = String::new();
    for line in text.lines() {
        let line = &scale_position(line, vscale)?;
        let accesses = ["load", "store", "gather", "scatter", "bitcast"]
            .iter()
            .any(|word| line.contains(word));
        let mut rest = line.as_str();
        while let Some((before, after)) = rest.split_once('<') {
            let (inside, after) = after.split_once('>')?;
            converted += &scale_names(before, vscale);
            converted += &match inside.split_once(" x ") {
                Some((count, element)) => {
                    let count = count.parse::<usize>().ok().filter(|count| count % vscale == 0)?;
                    let is_held = match element {
                        "i8" | "i16" | "i32" | "i64" | "float" | "double" | "ptr" => true,
                        "half" | "bfloat" => small_floats.contains(&element),
                        // In memory, only masks of whole bytes have no padding.
                        "i1" => {
                            line.contains("@llvm.")
                                || !accesses
                                || (count / vscale).is_multiple_of(8)
                        }
                        _ => !accesses && element.strip_prefix('i')?.parse::<u32>().ok()? < 64,
                    };
                    is_held.then(|| format!("<vscale x {} x {element}>", count / vscale))?
                }
                None => {
                    let first = inside.split(", ").next()?;
                    inside
                        .split(", ")
                        .all(|lane| lane == first)
                        .then(|| format!("splat ({first})"))?
                }
            };
            rest = after;
        }
        converted += &(scale_names(rest, vscale) + "\n");
    }
    Some(converted)
}

/// `line` with any position of a subvector in units of `vscale`, or `None` if scalable vectors
/// cannot say what it says.
fn scale_position(line: &str, vscale: usize) -> Option<String> {
    let has = |word| line.contains(word) && !line.starts_with("declare");
    let is_splat = || {
        line.rsplit('<').next().is_some_and(|mask| mask.split("i32 0").all(|rest| rest.len() < 3))
    };
    if has("shufflevector") && !is_splat() || has(" bitcast ") && line.matches(" x ").count() != 2 {
        return None;
    } else if has(".splice") {
        // The offset must suit the shortest vector.
        let (_, rest) = line.split_once('<')?;
        let count: usize = rest.split_once(' ')?.0.parse().ok()?;
        let offset = line.strip_suffix(')')?.rsplit_once(' ')?.1.parse::<usize>().ok()?;
        (offset < count / vscale).then_some(())?;
    } else if has("vector.insert") || has("vector.extract.v") {
        let (head, position) = line.strip_suffix(')')?.rsplit_once(' ')?;
        return Some(format!("{head} {})", position.parse::<usize>().ok()? / vscale));
    }
    Some(line.into())
}

/// Rewrites suffixes such as `.v8i32` in the names of intrinsics.
fn scale_names(text: &str, vscale: usize) -> String {
    let scale = |part: &str| {
        let digits = part.strip_prefix('v')?.find(|c: char| !c.is_ascii_digit())?;
        let count: usize = part[1..=digits].parse().ok()?;
        Some(format!("nxv{}{}", count / vscale, &part[digits + 1..]))
    };
    let parts = text.split('.').enumerate();
    let parts = parts.map(|(index, part)| scale(part).filter(|_| index > 0).unwrap_or(part.into()));
    parts.collect::<Vec<_>>().join(".")
}

#[test]
fn types_splats_and_names_are_scaled() {
    let text = "call <4 x i8> @llvm.smax.v4i8(<4 x i8> %v1, <4 x i8> <i8 1, i8 1, i8 1, i8 1>)";
    let ty = "<vscale x 2 x i8>";
    let scaled = format!("call {ty} @llvm.smax.nxv2i8({ty} %v1, {ty} splat (i8 1))\n");
    assert_eq!(convert(text, 2, &[]), Some(scaled));
    assert_eq!(convert(text, 8, &[]), None);
}
