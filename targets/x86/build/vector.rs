//! Turns the one line of a vector instruction into its rows: legacy SSE and a VEX or EVEX twin for
//! each width, from a register and from memory, and perhaps masked.
//!
//! `docs/target-descriptions.md` explains the notation.

use std::collections::HashMap;

use lanewright_gen::{Error, Line};

/// How a derived row is related to others, which are named in full.
#[derive(Debug, Default)]
pub struct Relations {
    /// What its twins have in common: the name without `v` and the width.
    pub stem: String,
    /// 0, 1 or 2 for the twin of 128, 256 or 512 bits.
    pub width: Option<usize>,
    /// The row that reads one operand from memory.
    pub load: Option<String>,
    /// The bytes of its memory operand, and whether they must be aligned.
    pub bytes: usize,
    pub aligned: bool,
    /// The merging and the zeroing row.
    pub masked: Option<[String; 2]>,
    /// The twin with embedded rounding or suppressed exceptions.
    pub rounded: Option<String>,
}

/// The lines with every vector instruction replaced by its rows. Rows with a VEX or EVEX encoding
/// come last, so that the encoder tells them from the others by its bounds check.
pub fn derive(lines: Vec<Line>) -> Result<(Vec<Line>, HashMap<String, Relations>), Error> {
    let mut shapes = HashMap::new();
    let (mut rows, mut relations) = (Vec::new(), HashMap::new());
    for line in &lines {
        let columns: Vec<&str> = line.text.split('|').map(str::trim).collect();
        let column = |index: usize| columns.get(index).copied().unwrap_or("");
        let mut arguments = column(1).split_whitespace();
        if let ["shape", name, letters] = column(0).split_whitespace().collect::<Vec<_>>()[..] {
            let [operands, syntax, encoding, attributes] = [1, 2, 3, 4].map(column);
            shapes.insert(name, Shape { letters, operands, syntax, encoding, attributes });
        } else if let Some(shape) = arguments.next().and_then(|name| shapes.get(name)) {
            let first = arguments.next().unwrap_or("v");
            let types = [first, arguments.next().unwrap_or(first)];
            let family = Family::new(column(0), shape, types, column(2), column(3));
            for row in family.rows().map_err(|message| line.error(message))? {
                rows.push(Line { text: row.text(), ..line.clone() });
                relations.insert(row.name(), row.relations);
            }
        } else {
            rows.push(line.clone());
        }
    }
    rows.sort_by_cached_key(|line| line.text.split('|').nth(3).is_some_and(is_vex));
    Ok((rows, relations))
}

pub fn is_vex(encoding: &str) -> bool {
    encoding.split_whitespace().any(|word| word == "vex" || word == "evex")
}

struct Shape<'a> {
    letters: &'a str,
    operands: &'a str,
    syntax: &'a str,
    encoding: &'a str,
    attributes: &'a str,
}

#[derive(Default)]
struct Family<'a> {
    name: &'a str,
    letters: &'a str,
    operands: String,
    syntax: &'a str,
    encoding: String,
    /// The feature of each encoding that it has.
    legacy: Option<&'a str>,
    vex: Option<&'a str>,
    evex: Option<&'a str>,
    options: HashMap<&'a str, &'a str>,
    attributes: Vec<&'a str>,
}

struct Row {
    operands: Vec<String>,
    syntax: String,
    encoding: String,
    attributes: String,
    relations: Relations,
}

fn full_name(stem: &str, width: Option<usize>) -> String {
    width.map_or(stem.to_owned(), |width| format!("v{stem}_{}", &"xyz"[width..=width]))
}

impl Row {
    fn name(&self) -> String {
        full_name(&self.relations.stem, self.relations.width)
    }

    fn text(&self) -> String {
        let Self { syntax, encoding, attributes, .. } = self;
        let mask = if encoding.contains("mask=k") { " {<k>}" } else { "" };
        let zeroing = if encoding.contains("zeroing") { " {z}" } else { "" };
        let (name, operands) = (self.name(), self.operands.join(", "));
        format!("{name} | {operands} | {syntax}{mask}{zeroing} | {encoding} | {attributes}")
    }

    /// The mask follows the destination and, when merging, the value of the other lanes.
    fn masked(&self, zeroing: bool) -> Self {
        let mut operands = self.operands.clone();
        operands.insert(1, "k:vk".to_owned());
        if let Some(class) = self.operands[0].strip_prefix("def d:").filter(|_| !zeroing) {
            operands[0] += " tied";
            operands.insert(1, format!("old:{class} tied"));
        }
        let (letters, word) = if zeroing { ("kz", "zeroing") } else { ("k", "") };
        let stem = format!("{}{letters}", self.relations.stem);
        Self {
            operands,
            syntax: self.syntax.clone(),
            encoding: format!("{} mask=k {word}", self.encoding),
            attributes: self.attributes.replace("commutes", ""),
            relations: Relations {
                stem,
                load: None,
                masked: None,
                rounded: None,
                ..self.relations
            },
        }
    }

    /// The row that suppresses exceptions and, if `has_mode`, takes a rounding mode last.
    fn rounded(&self, has_mode: bool) -> Self {
        let mut operands = self.operands.clone();
        operands.extend(has_mode.then(|| "r:rounding".to_owned()));
        // It stands before the first vector register.
        let skipped = operands.iter().find_map(|operand| match operand.split_once(':')? {
            (name @ "i", _) | (name @ "a", "gr32" | "gr64") => {
                self.syntax.find(&format!("<{name}>, "))
            }
            _ => None,
        });
        let at =
            skipped.map_or_else(|| self.syntax.find('<').unwrap_or(0), |at| at + "<i>, ".len());
        let mut syntax = self.syntax.clone();
        syntax.insert_str(at, if has_mode { "<r>, " } else { "{sae}, " });
        let rest = self.encoding.splitn(3, ' ').nth(2).unwrap_or_default();
        let stem = format!("{}b", self.relations.stem);
        Self {
            operands,
            syntax,
            encoding: format!("evex {rest} sae {}", if has_mode { "round=r" } else { "" }),
            attributes: format!("{} needs=avx512f", self.attributes.replace("commutes", "")),
            relations: Relations { stem, width: self.relations.width, ..Relations::default() },
        }
    }
}

impl<'a> Family<'a> {
    fn new(
        name: &'a str,
        shape: &Shape<'a>,
        types: [&str; 2],
        encoding: &str,
        words: &'a str,
    ) -> Self {
        let mut family = Self {
            name,
            letters: shape.letters.trim_start_matches('-'),
            operands: shape.operands.replace("$1", types[0]).replace("$2", types[1]),
            syntax: shape.syntax,
            encoding: format!("{encoding} {}", shape.encoding),
            ..Self::default()
        };
        for word in words.split_whitespace().chain(shape.attributes.split_whitespace()) {
            let (key, value) = word.split_once('=').unwrap_or((word, ""));
            match key {
                "sse2" | "sse3" | "ssse3" | "sse4.1" | "sse4.2" => family.legacy = Some(word),
                "avx" | "avx2" | "fma" | "f16c" => family.vex = Some(word),
                _ if key.starts_with("avx512") => family.evex = Some(word),
                "only" | "as" | "evex_as" | "suffixed" | "bytes" | "element" | "aligned"
                | "unaligned" | "masked" | "rounding" | "sae" | "marked" | "load_needs"
                | "latency" => {
                    family.options.insert(key, value);
                }
                _ => family.attributes.push(word),
            }
        }
        family
    }

    fn option(&self, key: &str) -> Option<&'a str> {
        self.options.get(key).copied()
    }

    fn number(&self, key: &str) -> Result<Option<usize>, String> {
        let parse = |text: &str| text.parse().map_err(|_| format!("`{text}` is not a number"));
        self.option(key).map(parse).transpose()
    }

    fn rows(&self) -> Result<Vec<Row>, String> {
        let mut words = self.operands.split(|c: char| !c.is_ascii_alphanumeric());
        let scales = words.any(|word| matches!(word, "v" | "mv" | "vsibv"));
        let letters = self.option("only").unwrap_or(if scales { "xyz" } else { "x" });
        let exists = |&width: &usize| {
            letters.contains(&"xyz"[width..=width])
                && (self.evex.is_some() || self.vex.is_some() && width < 2)
        };
        let mut rows = Vec::new();
        for width in self.legacy.map(|_| None).into_iter().chain((0..3).filter(exists).map(Some)) {
            let forms = self.letters.split('/').zip([false, true]);
            let forms = forms.map(|(letters, memory)| self.row(letters, width, memory));
            let mut groups = vec![forms.collect::<Result<Vec<_>, _>>()?];
            if self.option("masked").is_some() {
                let (mut merging, mut zeroing) = (Vec::new(), Vec::new());
                for row in &mut groups[0] {
                    merging.push(row.masked(false));
                    if row.operands[0].starts_with("def ") {
                        zeroing.push(row.masked(true));
                        row.relations.masked = Some([false, true].map(|z| row.masked(z).name()));
                    }
                }
                groups.extend([merging, zeroing]);
            }
            for mut group in groups {
                if let [register, memory] = &mut group[..]
                    && memory.attributes.contains("loads")
                {
                    register.relations.load = Some(memory.name());
                }
                rows.append(&mut group);
            }
        }
        if self.option("rounding").or(self.option("sae")).is_some() {
            // Only the widest twin has such a form, and only with registers.
            let mut plain = rows.iter().filter(|row| row.relations.load.is_some());
            let rounded = plain.next_back().ok_or("only a row that can load can round")?;
            let rounded = rounded.rounded(self.option("rounding").is_some());
            rows.iter_mut().for_each(|row| row.relations.rounded = Some(rounded.name()));
            rows.push(rounded);
        }
        if rows.is_empty() { Err("it has no encoding at any width".to_owned()) } else { Ok(rows) }
    }

    fn row(&self, letters: &str, width: Option<usize>, memory: bool) -> Result<Row, String> {
        let (legacy, length) = (width.is_none(), 16 << width.unwrap_or(0));
        let extended = !legacy && self.evex.is_some();
        let only_evex = !legacy && (self.vex.is_none() || length == 64);

        let (mut operands, mut access, mut twice) = (Vec::new(), None, "d");
        for text in choose(&self.operands, legacy).split(',') {
            let (head, tail) = text.trim().split_once(':').ok_or("an operand has no type")?;
            let (kind, tail) = tail.split_at(tail.find([' ', '=']).unwrap_or(tail.len()));
            let (kind, replaced) = kind.strip_suffix("/m").map_or((kind, false), |k| (k, memory));
            let in_memory = kind.strip_prefix('m').or(replaced.then_some(kind));
            let operand = if let Some(kind) = in_memory {
                let stores = head.starts_with("def ") || operands.is_empty();
                access = Some((size(kind, length)?, stores));
                format!("{}:mem", head.trim_start_matches("def "))
            } else if let Some(index) = kind.strip_prefix("vsib") {
                access = Some((0, self.attributes.contains(&"stores")));
                format!("{head}:vsib{}", &class(index, length, extended)?[2..])
            } else {
                if head == "a" && kind.starts_with("fr") {
                    twice = "a";
                }
                format!("{head}:{}{}", class(kind, length, extended)?, tail.trim_end())
            };
            operands.push(operand);
        }
        let bytes = self.number("bytes")?.or(access.map(|(bytes, _)| bytes)).unwrap_or(0);

        let mut encoding = choose(&self.encoding, legacy).replace("twice", twice);
        if legacy {
            encoding = encoding.replace("ew1", "");
        } else {
            let scale = self.number("element")?.unwrap_or(bytes).max(1);
            let prefix = if only_evex { "evex" } else { "vex" };
            encoding = format!("{prefix} l{} n={scale} {encoding}", 8 * length);
        }

        let mut syntax = choose(self.syntax, legacy).replace("twice", twice);
        if encoding.contains("then=ff") {
            syntax.insert_str(0, "$255, ");
        }
        let mut mnemonic = self.option("as").unwrap_or(self.name).to_owned();
        if self.option("suffixed").is_some() && memory {
            mnemonic += width.map_or("", |width| ["x", "y", ""][width]);
        }
        let syntax = match self.option("evex_as") {
            _ if legacy => format!("{mnemonic} {syntax}"),
            Some(other) if only_evex => format!("v{other} {syntax}"),
            Some(other) => format!("?v{other} v{mnemonic} {syntax}"),
            None if self.option("marked").is_some() => format!("{{vex}} v{mnemonic} {syntax}"),
            None => format!("v{mnemonic} {syntax}"),
        };

        let mut attributes = self.attributes.clone();
        let mut latency = self.number("latency")?.unwrap_or(1);
        if let Some((_, stores)) = access {
            attributes.retain(|&word| word != "commutes" && word != "stores");
            attributes.push(if stores { "stores" } else { "loads" });
            latency += if stores { 0 } else { 5 };
        }
        let needs = self.needs(width, only_evex, memory);
        let attributes = format!("{} latency={latency} {needs}", attributes.join(" "));

        let aligned = self.option("aligned").is_some()
            || legacy && bytes == 16 && self.option("unaligned").is_none();
        let stem = format!("{}{letters}", self.name);
        let relations = Relations { stem, width, bytes, aligned, ..Relations::default() };
        Ok(Row { operands, syntax, encoding, attributes, relations })
    }

    fn needs(&self, width: Option<usize>, only_evex: bool, memory: bool) -> String {
        const AVX512: &str = "needs=avx512f needs=avx512vl needs=avx512bw needs=avx512dq";
        let feature = match width {
            None => self.legacy,
            _ if only_evex => self.evex,
            // AVX has all of SSE at 128 bits.
            Some(0) if self.legacy.is_some() => Some("avx"),
            _ => self.option("load_needs").filter(|_| memory).or(self.vex),
        };
        match feature {
            None | Some("sse2") => String::new(),
            Some("avx512") => AVX512.to_owned(),
            Some(feature) if only_evex => format!("{AVX512} needs={feature}"),
            Some(feature) => format!("needs={feature}"),
        }
    }
}

/// Resolves each `(legacy;other)`.
fn choose(mut text: &str, legacy: bool) -> String {
    let mut chosen = String::new();
    while let Some((before, rest)) = text.split_once('(')
        && let Some((group, rest)) = rest.split_once(')')
        && let Some((first, second)) = group.split_once(';')
    {
        chosen.extend([before, if legacy { first } else { second }]);
        text = rest;
    }
    chosen + text
}

/// The bytes of a type, when a whole vector has `length` of them.
fn size(kind: &str, length: usize) -> Result<usize, String> {
    Ok(match kind {
        "v" => length,
        "h" => length / 2,
        "q" => length / 4,
        "o" => length / 8,
        "fr32" | "gr32" => 4,
        "fr64" | "gr64" => 8,
        "vr128" => 16,
        _ => kind.parse().map_err(|_| format!("`{kind}` has no size"))?,
    })
}

/// The class or operand type that `kind` stands for. With EVEX there are 32 vector registers.
fn class(kind: &str, length: usize, extended: bool) -> Result<String, String> {
    let name = match kind {
        "v" | "h" | "q" | "o" => format!("vr{}", 8 * size(kind, length)?.max(16)),
        _ => kind.to_owned(),
    };
    let has_more = extended && matches!(&name[..], "fr32" | "fr64" | "vr128" | "vr256");
    Ok(if has_more { name + "x" } else { name })
}
