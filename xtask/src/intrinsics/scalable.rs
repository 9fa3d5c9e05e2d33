//! Functions that call an intrinsic of SVE or of RISC-V's vectors, and store its defined lanes.

use super::calls::{Signature, constant};
use crate::random::Random;
use std::fmt::Write;

/// The sizes of `driver.c` for such functions: a slot, and the middle of the memory.
const SLOT: usize = 256;
const MEMORY: usize = 9 * SLOT + 2560;

const SVBOOL: &str = "<vscale x 16 x i1>";

/// Parts of the names of what leaves lanes undefined that no length and no mask tell.
const IRREGULAR: [&str; 7] = ["red", "compress", "slideup", ".s.x", ".s.f", "ff", "tuple"];

/// qemu's names for two processors, which differ in the length of their vectors.
pub fn processors(target: &str) -> [String; 2] {
    const EXTENSIONS: &str = "zvbc=true,rvv_ta_all_1s=true,rvv_ma_all_1s=true";
    match target {
        // Some instructions need 256 bits.
        "aarch64" => [32, 128].map(|bytes| format!("max,sve-default-vector-length={bytes}")),
        _ => [128, 256].map(|bits| format!("max,vlen={bits},{EXTENSIONS}")),
    }
}

pub fn is_scalable(line: &str) -> bool {
    [".sve.", ".riscv.v", ".riscv.tuple"].iter().any(|part| line.contains(part))
}

/// The lines of a listing to test, each with its number among those of its name: at most `most`
/// for a name. llc-22 reads few of the old signatures, so programs from older clangs test those.
pub fn choose<'a>(listing: &'a str, most: usize, random: &mut Random) -> Vec<(usize, &'a str)> {
    let lines: Vec<_> =
        listing.lines().filter(|it| is_scalable(it) && !it.ends_with("old")).collect();
    let mut chosen = Vec::new();
    for same in lines.chunk_by(|x, y| x.split('\t').next() == y.split('\t').next()) {
        let mut same: Vec<_> = same.iter().copied().enumerate().collect();
        while same.len() > most {
            same.remove(random.below(same.len()));
        }
        chosen.extend(same);
    }
    chosen
}

/// The lanes for each `vscale`, and the type of one.
fn lanes(ty: &str) -> Option<(usize, &str)> {
    let (count, lane) = ty.strip_prefix("<vscale x ")?.strip_suffix('>')?.split_once(" x ")?;
    Some((count.parse().ok()?, lane))
}

fn is_mask(ty: &str) -> bool {
    ty.ends_with(" i1>")
}

struct Writer<'a> {
    signature: &'a Signature,
    text: String,
    values: usize,
}

impl Writer<'_> {
    fn statement(&mut self, text: String) {
        writeln!(self.text, "  {text}").expect("a string takes any text");
    }

    fn value(&mut self, text: String) -> String {
        self.values += 1;
        self.statement(format!("%v{} = {text}", self.values));
        format!("%v{}", self.values)
    }

    fn place(&mut self, base: &str, offset: usize) -> String {
        self.value(format!("getelementptr i8, ptr %{base}, i64 {offset}"))
    }

    fn load(&mut self, ty: &str, slot: usize) -> String {
        let place = self.place("in", slot * SLOT);
        self.value(format!("load {ty}, ptr {place}, align 16"))
    }

    fn store(&mut self, ty: &str, value: &str, slot: usize) {
        let place = self.place("out", slot * SLOT);
        self.statement(format!("store {ty} {value}, ptr {place}, align 16"));
    }

    fn with_constant(&mut self, operation: &str, ty: &str, value: &str, number: i64) -> String {
        self.value(format!("{operation} {ty} {value}, {}", constant(ty, number)))
    }

    /// Each of `arguments` is a type and a value. Gives a value for each of `results`.
    fn call(&mut self, results: &[String], arguments: &[(String, String)]) -> Vec<String> {
        let arguments: Vec<_> = arguments.iter().map(|(ty, it)| format!("{ty} {it}")).collect();
        let call = format!("@{}({})", self.signature.name, arguments.join(", "));
        match results {
            [] => self.statement(format!("call void {call}")),
            [ty] => return vec![self.value(format!("call {ty} {call}"))],
            _ => {
                let ty = format!("{{ {} }}", results.join(", "));
                let all = self.value(format!("call {ty} {call}"));
                let member = |index| self.value(format!("extractvalue {ty} {all}, {index}"));
                return (0..results.len()).map(member).collect();
            }
        }
        Vec::new()
    }

    fn sve(&mut self, variant: usize, random: &mut Random) {
        let Signature { name, results, arguments, .. } = self.signature;
        let is_indexed = name.contains("gather") || name.contains("scatter");
        let offsets = arguments.iter().rposition(|(ty, _)| is_indexed && lanes(ty).is_some());
        let mut values = Vec::new();
        for (index, (ty, allowed)) in arguments.iter().enumerate() {
            let value = match &allowed[..] {
                [first, ..] if variant == 0 => constant(ty, *first),
                [.., last] if variant == 1 => constant(ty, *last),
                [_, ..] => constant(ty, random.pick(allowed)),
                [] if ty == "ptr" => self.place("out", MEMORY + index * random.below(3) * 8),
                [] if is_indexed && ty == "i64" => {
                    let place = self.place("out", MEMORY);
                    self.value(format!("ptrtoint ptr {place} to i64"))
                }
                // llc-22 forgets the governing predicate of a `ptest` of a constant.
                [] if is_mask(ty) && variant > 0 && !name.contains("ptest") && random.one_in(4) => {
                    constant(ty, -1)
                }
                // The bits between the lanes are set at random too.
                [] if is_mask(ty) => {
                    let bits = self.load(SVBOOL, index);
                    let convert = "@llvm.aarch64.sve.convert.from.svbool";
                    self.value(format!("call {ty} {convert}({SVBOOL} {bits})"))
                }
                [] if offsets == Some(index) => {
                    let is_unsigned = name.contains("uxtw") || name.contains("scalar");
                    let any = self.load(ty, index);
                    let near = self.with_constant("and", ty, &any, 0x78);
                    self.with_constant("sub", ty, &near, if is_unsigned { 0 } else { 64 })
                }
                [] => self.load(ty, index),
            };
            values.push((ty.clone(), value));
        }
        let touches_ffr = name.contains("ff1") || name.contains("nf1") || name.contains("ffr");
        if touches_ffr {
            self.statement("call void @llvm.aarch64.sve.setffr()".into());
        }
        for (index, (ty, mut value)) in results.iter().zip(self.call(results, &values)).enumerate()
        {
            if name.ends_with(".u") {
                let (mask, active) = &values[0];
                value = self
                    .value(format!("select {mask} {active}, {ty} {value}, {ty} zeroinitializer"));
            } else if is_mask(ty) {
                let convert = "@llvm.aarch64.sve.convert.to.svbool";
                value = self.value(format!("call {SVBOOL} {convert}({ty} {value})"));
            }
            self.store(if is_mask(ty) { SVBOOL } else { ty }, &value, index);
        }
    }

    /// A mask of any length, as the start of the longest.
    fn rvv_mask(&mut self, ty: &str, slot: usize) -> String {
        let longest = "<vscale x 64 x i1>";
        let bits = self.load(longest, slot);
        self.value(format!("call {ty} @llvm.vector.extract({longest} {bits}, i64 0)"))
    }

    /// Variant 0 keeps all other lanes of the old value, variant 1 none, and variant 2 those that
    /// the mask switches off.
    fn rvv(&mut self, variant: usize, random: &mut Random) {
        let Signature { name, results, arguments, .. } = self.signature;
        let is_irregular = IRREGULAR.iter().any(|part| name.contains(part));
        let policy = if is_irregular { 0 } else { [0, 3, 1][variant] };
        let is_free = |(ty, allowed): &(String, Vec<i64>)| ty == "i64" && allowed.is_empty();
        let length = arguments.iter().rposition(is_free).filter(|_| !name.contains("tuple"));
        let address = arguments.iter().position(|(ty, _)| ty == "ptr");
        let has_old = results.first().is_some_and(|ty| lanes(ty).is_some() && !is_mask(ty))
            && !["acc", "sac", "madd", "msub"].iter().any(|part| name.contains(part));
        let old = if has_old && policy == 3 { results.len() } else { 0 };

        let mut values = Vec::new();
        for (index, (ty, allowed)) in arguments.iter().enumerate() {
            let follows_address = address.is_some_and(|address| address + 1 == index);
            let value = match &allowed[..] {
                [_, ..] if name.contains("setvl") => constant(ty, random.pick(&allowed[..4])),
                [_, _, ..] if length.is_some_and(|length| length < index) => policy.to_string(),
                [_, ..] => constant(ty, random.pick(allowed)),
                [] if index < old => "poison".into(),
                [] if ty == "ptr" => self.place("out", MEMORY),
                [] if length == Some(index) && variant > 0 && random.one_in(3) => {
                    random.pick(&[-1, 0, 1, 3, 40]).to_string()
                }
                [] if length == Some(index) => {
                    let any = self.load(ty, index);
                    self.with_constant("urem", ty, &any, random.pick(&[5, 19, 70, 300]))
                }
                [] if is_mask(ty) => self.rvv_mask(ty, index),
                [] if follows_address => {
                    let any = self.load(ty, index);
                    match lanes(ty) {
                        Some(_) => self.with_constant("and", ty, &any, 0x78),
                        None => self.with_constant("mul", ty, "8", random.pick(&[-1, 0, 1])),
                    }
                }
                [] if ty.starts_with('i') && variant == 2 => {
                    constant(ty, random.pick(&[0, 1, -1, 15, 16, -16, -17, 31, 32, 100]))
                }
                [] => self.load(ty, index),
            };
            values.push((ty.clone(), value));
        }
        let length = length.map(|length| values[length].1.clone());
        let mask = values.iter().rfind(|(ty, _)| is_mask(ty)).filter(|_| name.ends_with(".mask"));
        let mask = mask.cloned().filter(|_| policy == 3);
        let outcome = self.call_with_tuples(&values);
        for (index, (ty, value)) in outcome.into_iter().enumerate() {
            match (lanes(&ty), &length) {
                (Some((count, lane)), Some(length)) if policy != 0 || lane == "i1" => {
                    let bytes = format!("<vscale x {count} x i8>");
                    let data = match lane {
                        "i1" => format!(
                            "{bytes} {}",
                            self.value(format!("zext {ty} {value} to {bytes}"))
                        ),
                        _ => format!("{ty} {value}"),
                    };
                    let place = self.place("out", index * SLOT);
                    let (suffix, mask) = match &mask {
                        Some((ty, mask)) => (".mask", format!("{ty} {mask}, ")),
                        None => ("", String::new()),
                    };
                    let arguments = format!("{data}, ptr {place}, {mask}i64 {length}");
                    self.statement(format!("call void @llvm.riscv.vse{suffix}({arguments})"));
                }
                _ => self.store(&ty, &value, index),
            }
        }
    }

    /// Makes one tuple of the fields that the listing has in its place, and takes the result apart.
    fn call_with_tuples(&mut self, values: &[(String, String)]) -> Vec<(String, String)> {
        let Signature { name, results, .. } = self.signature;
        let count = match name.split_once("seg") {
            Some((_, rest)) => usize::from(rest.as_bytes()[0] - b'0'),
            None if name.contains("tuple") => values.len() - 1 - usize::from(results.len() > 1),
            None => return results.iter().cloned().zip(self.call(results, values)).collect(),
        };
        let (fields, rest) = values.split_at(count);
        let bytes = &fields[0].0;
        let ty = format!("target(\"riscv.vector.tuple\", {bytes}, {count})");
        let mut tuple = String::from("poison");
        for (index, (_, field)) in fields.iter().enumerate().filter(|(_, it)| it.1 != "poison") {
            let arguments = format!("{ty} {tuple}, {bytes} {field}, i32 {index}");
            tuple = self.value(format!("call {ty} @llvm.riscv.tuple.insert({arguments})"));
        }
        let arguments = [&[(ty.clone(), tuple)], rest].concat();
        if results.len() < count {
            return results.iter().cloned().zip(self.call(results, &arguments)).collect();
        }
        let types = [std::slice::from_ref(&ty), &results[count..]].concat();
        let returned = self.call(&types, &arguments);
        let scale = rest.last().filter(|_| name.contains("seg")).and_then(|it| it.1.parse().ok());
        let (size, scale) = (lanes(bytes).map_or(1, |lanes| lanes.0), scale.unwrap_or(3_u32));
        let field = format!("<vscale x {} x i{}>", (8 * size) >> scale, 1 << scale);
        let extract = |index| {
            let arguments = format!("{ty} {}, i32 {index}", returned[0]);
            (
                field.clone(),
                self.value(format!("call {field} @llvm.riscv.tuple.extract({arguments})")),
            )
        };
        let others = types.iter().cloned().zip(returned.iter().cloned()).skip(1);
        (0..count).map(extract).chain(others).collect()
    }
}

/// The texts, from the parameters to the end of the body.
pub fn functions(signature: &Signature, random: &mut Random) -> Vec<String> {
    let is_sve = signature.name.contains(".sve.");
    let more = if is_sve { "+sve,+bf16" } else { "+m,+f,+d,+v" };
    let has_immediates = signature.arguments.iter().any(|(_, values)| values.len() > 2);
    let function = |variant| {
        let features = format!("\"target-features\"=\"{more},{}\"", signature.features);
        let text = format!("(ptr %in, ptr %out) nounwind {features} {{\n");
        let mut writer = Writer { signature, text, values: 0 };
        if is_sve {
            writer.sve(variant, random)
        } else {
            writer.rvv(variant, random)
        }
        writer.text + "  ret void\n}\n"
    };
    (0..if is_sve && !has_immediates { 2 } else { 3 }).map(function).collect()
}
