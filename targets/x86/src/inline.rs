//! The constraints and the operand modifiers of inline assembly, as GCC's manual has them.

use lanewright_ir::{Call, Constant, View};
use lanewright_isel::Builder;
use lanewright_isel::inline::{Bases, Conventions, Demand, Inline, Referent};
use lanewright_mir::opcode::{COPY, G_FRAME_INDEX, G_GLOBAL_VALUE, G_PTR_ADD};
use lanewright_mir::{CodeModel, Features, Operand, PhysReg, Symbol, Type, VirtReg};
use smallvec::SmallVec;

use crate::assembler::{CONDITIONS, named};
use crate::cpu::AVX512;
use crate::reg::*;
use crate::{X86, bank, class, feature, x87};

static CONVENTIONS: Conventions = Conventions {
    comment: "#",
    stack_pointer: RSP,
    frame_pointer: RBP,
    base_pointers: &[RBX, R15],
    link_register: PhysReg::NONE,
    copy: "movq ${1:q}, ${0:q}",
    set: "movl $1, $0",
    jump: "jmp $0",
    second_dialect: ["\t.intel_syntax noprefix\n", "\t.att_syntax\n"],
};

/// AVX-512 is used only as a whole, so a function that has a part of it gets the rest if a template
/// may want one of its registers.
pub(crate) fn implied_features(features: Features, ir: View) -> Option<Features> {
    let is_vector = |constraint: &[u8]| match constraint {
        [b'~', ..] => false,
        [.., b'}'] => constraint.windows(2).any(|pair| pair == b"mm" || pair == b"{k"),
        _ => constraint.iter().any(|code| b"kvx".contains(code)),
    };
    let wants_vectors = |call: &Call| {
        matches!(ir.constant(call.callee), Some(Constant::InlineAsm(assembly))
            if assembly.constraints.split(|&byte| byte == b',').any(is_vector))
    };
    let is_partial = features.has(feature::AVX512F) && !features.has(AVX512);
    (is_partial && ir.body.calls.values().iter().any(wants_vectors)).then_some(AVX512)
}

/// `pointer` as a base and a displacement, so that the fields of one object share a register.
fn displaced(b: &Builder, mut pointer: VirtReg) -> (Operand, Operand) {
    const MOST_STEPS: usize = 4;
    let mut displacement = 0_i64;
    for _ in 0..MOST_STEPS {
        if b.function.insts.get(b.function.registers[pointer].def).is_some()
            && let (G_PTR_ADD, &[_, base, offset]) = b.function.definition(pointer)
            && let Some(offset) = b.function.constant_value(offset.virt())
            // A template may add to it.
            && offset.wrapping_add(displacement).unsigned_abs() < 1 << 24
        {
            (pointer, displacement) = (base.virt(), offset.wrapping_add(displacement));
        }
    }
    (pointer.into(), Operand::imm(displacement as i32))
}

/// The same for a symbol that an instruction cannot name. `bases` has those of earlier operands.
fn displaced_symbol(b: &mut Builder, symbol: Symbol, bases: &mut Bases) -> (Operand, Operand) {
    let displacement = if symbol.offset.unsigned_abs() < 1 << 24 { symbol.offset } else { 0 };
    let start = Symbol { offset: symbol.offset - displacement, ..symbol };
    let known = bases.iter().find(|(other, _)| *other == start).map(|&(_, base)| base);
    let base = known.unwrap_or_else(|| {
        // An address that floats would get a register for each use.
        let address = b.symbol_address(start);
        let base = b.value(COPY, b.pointer_type(), [address.into()]);
        bases.push((start, base));
        base
    });
    (base.into(), Operand::imm(displacement as i32))
}

impl Inline for X86 {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn named(&self, name: &str) -> Option<PhysReg> {
        let register = named(name)?;
        let whole = [RAX, RCX, RDX, RBX].into_iter().zip([[AL, AH], [CL, CH], [DL, DH], [BL, BH]]);
        whole
            .filter(|(_, bytes)| bytes.contains(&register))
            .map(|(whole, _)| whole)
            .chain([register])
            .next()
    }

    fn demand(&self, code: &str) -> Option<Demand> {
        Some(match code {
            "q" | "l" => Demand::Class(class::GR64),
            "Q" => Demand::Among(&[RAX, RCX, RDX, RBX]),
            "R" => Demand::Among(&[RAX, RCX, RDX, RBX, RSI, RDI]),
            "A" => Demand::Among(&[RAX, RDX]),
            "a" => Demand::Among(&[RAX]),
            "b" => Demand::Among(&[RBX]),
            "c" => Demand::Among(&[RCX]),
            "d" => Demand::Among(&[RDX]),
            "S" => Demand::Among(&[RSI]),
            "D" => Demand::Among(&[RDI]),
            "x" | "Yi" | "Yt" | "Y2" => Demand::Class(class::VR128),
            "v" => Demand::Class(class::VR128X),
            "Yz" => Demand::Among(&[XMM0]),
            "k" | "Yk" => Demand::Class(class::VK),
            "f" => Demand::Stacked(None),
            "t" | "{st}" => Demand::Stacked(Some(0)),
            "u" => Demand::Stacked(Some(1)),
            "I" => Demand::Number(|number| (0..32).contains(&number)),
            "J" => Demand::Number(|number| (0..64).contains(&number)),
            "K" => Demand::Number(|number| i8::try_from(number).is_ok()),
            "L" => Demand::Number(|number| matches!(number, 0xff | 0xffff | 0xffff_ffff)),
            "M" => Demand::Number(|number| (0..4).contains(&number)),
            "N" => Demand::Number(|number| u8::try_from(number).is_ok()),
            "O" => Demand::Number(|number| (0..128).contains(&number)),
            "e" => Demand::Number(|number| i32::try_from(number).is_ok()),
            "Z" => Demand::Number(|number| u32::try_from(number).is_ok()),
            "Ws" => Demand::Symbol,
            _ => Demand::Stacked(Some(
                code.strip_prefix("{st(")?
                    .strip_suffix(")}")?
                    .parse()
                    .ok()
                    .filter(|&depth| depth < 8)?,
            )),
        })
    }

    fn test(&self, condition: &str) -> Option<String> {
        CONDITIONS.contains(&condition).then(|| format!("set{condition} $0"))
    }

    fn address(
        &self,
        b: &mut Builder,
        pointer: VirtReg,
        space: u8,
        in_frame: bool,
        bases: &mut Bases,
    ) -> SmallVec<[Operand; 4]> {
        let is_near = |symbol: Operand| {
            let (module, symbol) = (b.context.module, b.function.symbols[symbol.symbol()]);
            module.code_model == CodeModel::Small
                && module.is_local(symbol.target)
                && symbol.offset.unsigned_abs() < 1 << 24
        };
        let (base, displacement) = match b.floats(pointer).then(|| b.function.definition(pointer)) {
            Some((G_FRAME_INDEX, &[_, slot, offset])) if in_frame => (slot, offset),
            Some((G_GLOBAL_VALUE, &[_, symbol])) if space == 0 && is_near(symbol) => {
                (RIP.into(), symbol)
            }
            Some((G_GLOBAL_VALUE, &[_, symbol])) => {
                displaced_symbol(b, b.function.symbols[symbol.symbol()], bases)
            }
            _ => displaced(b, pointer),
        };
        [base, Operand::NONE, Operand::imm(1 + i32::from(space)), displacement].into()
    }

    fn spell(&self, referent: Referent, modifier: char, is_intel: bool) -> Option<String> {
        let [register, immediate, indirect] = if is_intel { [""; 3] } else { ["%", "$", "*"] };
        let sizes = modifier == '\0' || "bhwkqxtg".contains(modifier);
        let own = |ty: Type| {
            ['b', 'w', 'k', 'q']
                [ty.min_bits().clamp(8, 64).next_power_of_two().ilog2() as usize - 3]
        };
        Some(match (referent, modifier) {
            (Referent::Register(bank::GPRB, _), 'b' | 'h' | 'w' | 'k' | 'q') => {
                format!("{register}<{modifier}>")
            }
            (Referent::Register(bank::GPRB, ty), '\0' | 'P') => format!("{register}<{}>", own(ty)),
            (Referent::Register(bank::GPRB, _), 'V') => "<q>".into(),
            (Referent::Register(bank::GPRB, _), 'A') => format!("{indirect}{register}<q>"),
            (Referent::Register(bank::GPRB, _), 'a') => {
                if is_intel { "[<q>]" } else { "(%<q>)" }.into()
            }
            (Referent::Register(bank::VECB, ty), '\0' | 'x' | 't' | 'g') => {
                let letter = match (modifier, ty.min_bits()) {
                    ('t', _) | ('\0', 256) => 'y',
                    ('g', _) | ('\0', 512) => 'z',
                    _ => 'x',
                };
                format!("{register}{letter}mm<number>")
            }
            (Referent::Register(bank::MASKB, _), '\0') => format!("{register}<name>"),
            (Referent::Stacked(depth), '\0') => format!("{register}st({depth})"),
            (Referent::Memory, 'H') => if is_intel { "<intel+8>" } else { "<memory+8>" }.into(),
            (Referent::Memory, _) if sizes || "aP".contains(modifier) => {
                if is_intel { "<intel>" } else { "<memory>" }.into()
            }
            (Referent::Memory, 'A') if !is_intel => "*<memory>".into(),
            (Referent::Number(number), _) if sizes => format!("{immediate}{number}"),
            (Referent::Number(number), 'a' | 'p' | 'P') => number.to_string(),
            (Referent::Symbol, _) if sizes => {
                if is_intel { "offset <symbol>" } else { "$<symbol>" }.into()
            }
            (Referent::Symbol, 'a') => {
                if is_intel { "[rip+<symbol>]" } else { "<symbol>(%rip)" }.into()
            }
            (Referent::Symbol | Referent::Label, 'p' | 'P') => "<symbol>".into(),
            _ => return None,
        })
    }

    fn push(&self, b: &mut Builder, value: VirtReg) {
        let slot = x87::new_slot(b);
        x87::push(b, slot, value);
    }

    fn pop(&self, b: &mut Builder, ty: Type) -> VirtReg {
        let slot = x87::new_slot(b);
        x87::pop(b, slot, ty)
    }
}
