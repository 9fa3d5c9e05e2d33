//! Turns a line of `lanewright targets --intrinsics` into functions that call the intrinsic.

use crate::random::Random;
use std::fmt::Write;

/// The sizes of `driver.c`: a slot, and where a pointer argument points among the results.
const SLOT: usize = 64;
const MEMORY: usize = 4 * SLOT + 256;

pub struct Signature {
    pub name: String,
    pub results: Vec<String>,
    /// Each type, and the values that it may have if it is an immediate.
    pub arguments: Vec<(String, Vec<i64>)>,
    pub features: String,
    pub is_old: bool,
}

/// The lanes and the type of one.
fn lanes(ty: &str) -> (usize, &str) {
    let vector = ty
        .strip_prefix("<vscale x ")
        .or(ty.strip_prefix('<'))
        .and_then(|rest| rest.strip_suffix('>')?.split_once(" x "));
    vector.map_or((1, ty), |(count, lane)| (count.parse().unwrap_or(1), lane))
}

fn letter(ty: &str) -> char {
    match lanes(ty).1 {
        "i16" => 'h',
        "i32" => 'w',
        "i64" => 'x',
        "half" => 'H',
        "bfloat" => 'B',
        "float" => 'S',
        "double" => 'D',
        "ptr" => 'p',
        _ => 'b',
    }
}

pub fn constant(ty: &str, value: i64) -> String {
    match lanes(ty) {
        (_, "i1") if ty == "i1" => (value != 0).to_string(),
        (_, lane) if lane == ty => value.to_string(),
        (_, lane) => format!("splat ({lane} {})", constant(lane, value)),
    }
}

impl Signature {
    pub fn parse(line: &str) -> Option<Self> {
        let [name, results, arguments, features, ref rest @ ..] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let argument = |text: &str| {
            let (ty, ranges) = text.split_once('=').unwrap_or((text, ""));
            let mut values = Vec::new();
            for range in ranges.split_terminator('/') {
                let (low, high) = range.split_once("..").unwrap_or((range, range));
                values.extend(low.parse::<i64>().ok()?..=high.parse().ok()?);
            }
            Some((ty.to_owned(), values))
        };
        Some(Self {
            name: name.into(),
            results: results.split_terminator("; ").map(String::from).collect(),
            arguments: arguments.split_terminator("; ").map(argument).collect::<Option<_>>()?,
            features: features.into(),
            is_old: rest == ["old"],
        })
    }

    /// How many functions it takes to try the immediates, and values in registers and in memory.
    pub fn variants(&self) -> usize {
        self.arguments.iter().map(|(_, values)| values.len()).fold(2, usize::max).min(5)
    }

    /// LLVM upgrades an old signature only if it is declared. The current ones are left undeclared,
    /// so that their names need no types.
    pub fn declaration(&self) -> Option<String> {
        let types: Vec<_> = self.arguments.iter().map(|(ty, _)| &ty[..]).collect();
        let result = self.results.first().filter(|_| self.is_old)?;
        Some(format!("declare {result} @{}({})\n", self.name, types.join(", ")))
    }

    /// What the driver needs to know about the types.
    pub fn shape(&self) -> String {
        let arguments = self.arguments.iter().map(|(ty, _)| letter(ty));
        arguments.chain([':']).chain(self.results.iter().map(|ty| letter(ty))).collect()
    }

    /// The text from the parameters to the end of the body.
    pub fn function(&self, variant: usize, more_features: &str, random: &mut Random) -> String {
        let features = [&self.features, more_features].join(",");
        let features = features.trim_matches(',');
        let mut text =
            format!("(ptr %in, ptr %out) nounwind \"target-features\"=\"{features}\" {{\n");
        let mut line = |line: String| writeln!(text, "  {line}").expect("a string takes any text");
        // A volatile load is not folded into the instruction. Bochs misruns `vpexpandb` if one is.
        let may_fold = !self.name.contains("expand");
        let volatile = if variant % 2 == 1 || !may_fold { "volatile " } else { "" };
        let has_indices = self.name.contains("gather") || self.name.contains("scatter");
        let mut arguments = Vec::new();
        for (index, (ty, values)) in self.arguments.iter().enumerate() {
            let value = match (&values[..], variant) {
                ([], _) if ty == "ptr" => {
                    line(format!("%a{index} = getelementptr i8, ptr %out, i32 {MEMORY}"));
                    format!("%a{index}")
                }
                // The alignment of an access.
                ([], _) if ty == "i32" && self.name.starts_with("llvm.arm.neon.v") => "1".into(),
                // Masks are often constants with all bits set.
                ([], 1..) if may_fold && lanes(ty).1.starts_with('i') && random.one_in(8) => {
                    constant(ty, -i64::from(random.one_in(2)))
                }
                ([], _) => {
                    line(format!("%p{index} = getelementptr i8, ptr %in, i32 {}", index * SLOT));
                    line(format!("%a{index} = load {volatile}{ty}, ptr %p{index}, align {SLOT}"));
                    if has_indices && index == 2 {
                        let shift = 60 - 32 * i64::from(lanes(ty).1 == "i32");
                        line(format!("%near = ashr {ty} %a2, {}", constant(ty, shift)));
                        "%near".into()
                    } else {
                        format!("%a{index}")
                    }
                }
                (few, _) if few.len() <= 5 => constant(ty, few[variant % few.len()]),
                ([first, ..], 0) | ([.., first], 1) => constant(ty, *first),
                _ => constant(ty, random.pick(values)),
            };
            arguments.push(format!("{ty} {value}"));
        }
        let call = format!("@{}({})", self.name, arguments.join(", "));
        match &self.results[..] {
            [] => line(format!("call void {call}")),
            [ty] => line(format!("%r0 = call {ty} {call}")),
            types => {
                let ty = format!("{{ {} }}", types.join(", "));
                line(format!("%r = call {ty} {call}"));
                (0..types.len())
                    .for_each(|index| line(format!("%r{index} = extractvalue {ty} %r, {index}")));
            }
        }
        for (index, ty) in self.results.iter().enumerate() {
            line(format!("%q{index} = getelementptr i8, ptr %out, i32 {}", index * SLOT));
            // The rest of the byte that holds a short mask is undefined.
            if let (count @ ..8, "i1") = lanes(ty) {
                line(format!("%wide{index} = sext {ty} %r{index} to <{count} x i8>"));
                line(format!("store <{count} x i8> %wide{index}, ptr %q{index}"));
            } else {
                line(format!("store {ty} %r{index}, ptr %q{index}"));
            }
        }
        text + "  ret void\n}\n"
    }
}

/// A module with the `functions`, each a shape and a text, and the tables that the driver reads.
pub fn module(side: &str, functions: &[&(String, String)]) -> String {
    let (mut text, mut shapes, mut table) = (String::new(), String::new(), String::new());
    for (index, (shape, function)) in functions.iter().enumerate() {
        text += &format!("define internal void @f{index}{function}");
        text +=
            &format!("@s{index} = private constant [{} x i8] c\"{shape}\\00\"\n", shape.len() + 1);
        shapes += &format!("ptr @s{index}, ");
        table += &format!("ptr @f{index}, ");
    }
    for (name, entries) in [("shapes", shapes), ("table", table)] {
        let count = functions.len() + 1;
        text += &format!("@{side}_{name} = constant [{count} x ptr] [{entries}ptr null]\n");
    }
    text
}
