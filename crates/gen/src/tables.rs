//! Writes a description as Rust: tables with no pointers in their entries, and named constants.

use crate::instructions::{Part, RowOperand, SyntaxPiece};
use crate::lines::constant_name;
use crate::{Description, Error, Row};

/// Strings side by side, each known by its span.
#[derive(Default)]
struct Names(String);

impl Names {
    fn add(&mut self, name: &str) -> String {
        self.0 += name;
        span(self.0.len() - name.len(), name.len())
    }

    fn add_all(&mut self, names: &[String]) -> String {
        list(names.iter().map(|name| self.add(name)))
    }
}

fn span(start: usize, len: usize) -> String {
    format!("Span {{ start: {start}, len: {len} }}")
}

fn list(entries: impl IntoIterator<Item = String>) -> String {
    entries.into_iter().map(|entry| entry + ",\n").collect()
}

/// A module with a constant of type `ty` for each name.
fn constants<'a>(
    module: &str,
    ty: &str,
    names: impl IntoIterator<Item = &'a String>,
    value: impl Fn(usize) -> String,
) -> String {
    let constant = |(index, name): (usize, &String)| {
        format!("pub const {}: {ty} = {ty}({});\n", constant_name(name), value(index))
    };
    let body: String = names.into_iter().enumerate().map(constant).collect();
    if body.is_empty() {
        return body;
    }
    format!("pub mod {module} {{\nuse lanewright_mir::{ty};\n{body}}}\n")
}

/// `snake_case` as `CamelCase`.
fn variant_name(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}

/// `ENCODINGS`, which holds for each row the `Encoding` expression that `compile` makes of it.
pub fn encoding_source(
    rows: &[Row],
    compile: impl Fn(&Row) -> Result<String, String>,
) -> Result<String, Error> {
    let entries = rows.iter().map(|row| compile(row).map_err(|message| row.line.error(message)));
    let entries = list(entries.collect::<Result<Vec<_>, _>>()?);
    Ok(format!("static ENCODINGS: [Encoding; {}] = [{entries}];\n", rows.len()))
}

impl Description {
    /// `MACHINE`, and the modules `reg`, `class`, `bank`, `unit_set`, `feature`, `modifier` and
    /// `inst`.
    pub fn machine_source(&self) -> String {
        let (file, set) = (&self.registers, &self.instructions);
        let mut unit_sets = vec![(String::new(), 0)];
        unit_sets.extend(file.unit_sets.iter().cloned());
        let mut names = Names::default();
        let (instructions, operands) = self.instruction_tables(&mut names, &mut unit_sets);
        let (features, modifiers) = (names.add_all(&set.features), names.add_all(&set.modifiers));
        let machine = format!(
            "pub static MACHINE: lanewright_mir::Machine = {{\n\
             use lanewright_mir::*;\nuse lanewright_support::{{Align, ByteSize, Span}};\n\
             Machine {{ name: {:?}, pointer_bits: {}, registers: {},\nnames: {:?},\n\
             instructions: &[{instructions}], operands: &[{operands}], features: &[{features}],\n\
             modifiers: &[{}, {modifiers}] }} }};\n",
            file.target,
            file.pointer_bits,
            self.register_file(&unit_sets),
            names.0,
            span(0, 0),
        );
        let from = |first: usize| move |index: usize| (first + index).to_string();
        let opcode = |index| format!("Opcode::FIRST_TARGET + {index}");
        [
            machine,
            constants("reg", "PhysReg", file.registers.iter().map(|each| &each.name), from(1)),
            constants("class", "RegClass", file.classes.iter().map(|each| &each.name), from(0)),
            constants("bank", "Bank", &file.banks, from(0)),
            constants("unit_set", "UnitSetId", file.unit_sets.iter().map(|set| &set.0), from(1)),
            constants("feature", "Features", &set.features, |bit| format!("{:#x}", 1u128 << bit)),
            constants("modifier", "Modifier", &set.modifiers, from(1)),
            constants("inst", "Opcode", set.rows.iter().map(|row| &row.name), opcode)
                .replace(" + 0)", ")"),
        ]
        .concat()
    }

    /// `OperandType`, and for each row a span (`SYNTAX`) of `SYNTAX_BYTES`. There a byte below 128
    /// is itself, and any other is 128 plus the position of a machine operand, followed by the
    /// operand's index in `OperandType::ALL`.
    pub fn syntax_source(&self) -> String {
        let types = &self.instructions.operand_types;
        let mut bytes = Vec::new();
        let spans = list(self.instructions.rows.iter().map(|row| {
            let start = bytes.len();
            for piece in &row.syntax {
                match piece {
                    SyntaxPiece::Text(text) => bytes.extend(text.replace("; ", "\n\t").bytes()),
                    SyntaxPiece::Operand(operand) => {
                        let RowOperand { index, kind, .. } = &row.operands[*operand];
                        let declared = types.iter().position(|(name, _)| name == kind);
                        bytes.extend([128 + *index as u8, declared.map_or(0, |ty| ty as u8 + 1)]);
                    }
                }
            }
            span(start, bytes.len() - start)
        }));
        let variants = || types.iter().map(|(name, _)| variant_name(name));
        format!(
            "#[derive(Clone, Copy, Debug, PartialEq, Eq)]\n\
             pub enum OperandType {{ Register, {} }}\n\
             impl OperandType {{ pub const ALL: &[Self] = &[Self::Register, {}]; }}\n\
             pub static SYNTAX_BYTES: &[u8] = b\"{}\";\n\
             pub static SYNTAX: &[lanewright_support::Span] = \
             {{ use lanewright_support::Span; &[{spans}] }};\n",
            list(variants()),
            list(variants().map(|name| format!("Self::{name}"))),
            bytes.escape_ascii(),
        )
    }

    fn register_file(&self, unit_sets: &[(String, u128)]) -> String {
        let file = &self.registers;
        let mut names = Names::default();
        let mut lists = Vec::new();
        let mut add_list = |registers: &[usize]| {
            lists.extend(registers.iter().map(|index| format!("PhysReg({})", index + 1)));
            span(lists.len() - registers.len(), registers.len())
        };
        let mut register =
            |name: &str, units: u128, members: &[usize], encoding: u8, dwarf: u16| {
                format!(
                    "RegInfo {{ units: UnitSet({units:#x}), name: {}, members: {}, \
                 encoding: {encoding}, dwarf: {dwarf} }},\n",
                    names.add(name),
                    add_list(members),
                )
            };
        let mut registers = register("noreg", 0, &[], 0, u16::MAX);
        for each in &file.registers {
            registers +=
                &register(&each.name, each.units, &each.members, each.encoding, each.dwarf);
        }
        let classes = list(file.classes.iter().map(|class| {
            format!(
                "ClassInfo {{ units: UnitSet({:#x}), name: {}, registers: {}, bank: Bank({}), \
                 spill_size: ByteSize::scaled({}, {}), spill_align: Align::covering({}) }}",
                file.units_of(&class.registers),
                names.add(&class.name),
                add_list(&class.registers),
                class.bank,
                class.size,
                class.scalable,
                class.align,
            )
        }));
        let banks = names.add_all(&file.banks);
        let unit_set =
            |(name, units): &(String, u128)| format!("({}, UnitSet({units:#x}))", names.add(name));
        let unit_sets = list(unit_sets.iter().map(unit_set));
        format!(
            "RegisterFile {{ names: {:?},\nlists: &[{}], registers: &[{registers}], \
             classes: &[{classes}], banks: &[{banks}], unit_sets: &[{unit_sets}], \
             reserved: UnitSet({:#x}), flags: UnitSet({:#x}) }}",
            names.0,
            list(lists),
            file.reserved,
            file.flags,
        )
    }

    fn instruction_tables(
        &self,
        names: &mut Names,
        unit_sets: &mut Vec<(String, u128)>,
    ) -> (String, String) {
        let mut unit_set = |units: u128| {
            unit_sets.iter().position(|set| set.1 == units).unwrap_or_else(|| {
                unit_sets.push((String::new(), units));
                unit_sets.len() - 1
            })
        };
        // Most rows have the operands of another, and sharing them keeps the table in the cache.
        let mut starts = std::collections::HashMap::new();
        let mut operands = Vec::new();
        let instructions = list(self.instructions.rows.iter().map(|row| {
            let own: Vec<String> = row.operands.iter().flat_map(operand_entries).collect();
            let start = *starts.entry(own.clone()).or_insert_with(|| {
                operands.extend_from_slice(&own);
                operands.len() - own.len()
            });
            let constrained =
                row.operands.iter().rfind(|each| each.def || each.tied || each.fixed.is_some());
            let (state, registers) = (row.reads | row.writes, &self.registers);
            let mut parts = row.operands.iter().flat_map(|operand| &operand.parts);
 let is_of_other_bank = |part: &Part| matches!(*part, Part::Register(class) if registers.classes[class].bank != 0);
            let derived = [
                ("reads_flags", row.reads & registers.flags),
                ("writes_flags", row.writes & registers.flags),
                ("hidden_registers", state & !registers.reserved),
                ("other_bank", parts.any(is_of_other_bank).into()),
            ];
            let derived = derived.into_iter().filter(|effect| effect.1 != 0).map(|effect| effect.0);
            format!(
                "InstInfo {{ name: {}, operands: {}, effects: {}, reads: UnitSetId({}), \
                 writes: UnitSetId({}), latency: {}, constrained: {} }}",
                names.add(&row.name),
                span(start, own.len()),
                flags("Effects", row.effects.iter().copied().chain(derived)),
                unit_set(row.reads),
                unit_set(row.writes),
                row.latency,
                constrained.map_or(0, |operand| operand.index + operand.parts.len()),
            )
        }));
        (instructions, list(operands))
    }
}

fn flags<'a>(ty: &str, names: impl Iterator<Item = &'a str>) -> String {
    let unions = names.map(|name| format!(".union({ty}::{})", constant_name(name)));
    format!("{ty}::empty(){}", unions.collect::<String>())
}

fn operand_entries(operand: &RowOperand) -> impl Iterator<Item = String> {
    let roles =
        [("def", operand.def), ("tied", operand.tied), ("early_clobber", operand.early_clobber)];
    let role = flags("Role", roles.iter().filter(|role| role.1).map(|role| role.0));
    let fixed = operand.fixed.map_or(0, |register| register + 1);
    operand.parts.iter().map(move |part| {
        let (class, role) = match part {
            Part::Register(class) => (format!("RegClass({class})"), &role[..]),
            _ => ("RegClass::NONE".to_owned(), "Role::empty()"),
        };
        let kind = match part {
            Part::Register(_) => "Virt",
            Part::Immediate => "Imm",
            Part::Block => "Block",
            Part::Symbol => "Symbol",
        };
        let fields = format!("role: {role}, class: {class}, fixed: PhysReg({fixed})");
        format!("OperandInfo {{ kind: lanewright_mir::OperandKind::{kind}, {fields} }}")
    })
}
