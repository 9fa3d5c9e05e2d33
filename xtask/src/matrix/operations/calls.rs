//! Vectors as arguments and results, between two of our functions or between ours and llc's.

use super::{EVERY, NATIVE, Table};
use crate::matrix::float::Format;
use crate::matrix::function::{Function, Side, Value, list};
use crate::matrix::types::{Element, HALF, Type};

pub fn add_to(table: &mut Table) {
    table.add("call", EVERY, 2, |f, ty, variant| call(f, ty, variant == 1));
}

/// A test is named for the side that the back end compiles.
pub fn with_llc() -> Table {
    let mut table = Table::default();
    for (name, peer) in [("caller", Side::Callee), ("callee", Side::Caller)] {
        table.add_vector(name, EVERY, 2, move |f, ty, variant| {
            if fails_with_llc_alone(f, ty) {
                return;
            }
            f.peer = Some(peer);
            call(f, ty, variant == 1);
        });
    }
    table
}

/// These fail at some feature level with llc-22 on both sides, so it is no peer for them.
fn fails_with_llc_alone(f: &Function, ty: Type) -> bool {
    let is_long_and_odd = !ty.count().is_power_of_two() && ty.count() * ty.width() > 512;
    (f.may_be_scalable && (is_long_and_odd || ty == Element::Float(Format::SINGLE).times(3)))
        || (ty.count() == 6 && !ty.width().is_power_of_two())
        || [Element::Int(1).times(1), HALF.times(33)].contains(&ty)
}

/// Whether llc-22 can pass the scalable twin of `ty`.
pub fn llc_scales(ty: Type, vscale: usize) -> bool {
    let least = if ty.width() == 1 { 16 } else { 2 };
    ty.count().is_power_of_two() && (least..=16).contains(&(ty.count() / vscale))
}

/// The callee stores every argument and returns one. A crowded call runs out of registers.
fn call(f: &mut Function, ty: Type, is_crowded: bool) {
    let mut types = vec![ty; 2];
    if is_crowded {
        for _ in 0..10 {
            let element = f.random.pick(&NATIVE.concat());
            let vector = element.times(f.random.pick(&[128, 128, 256, 512]) / element.width());
            let own = if ty.count() > 16 { vector } else { ty };
            let other = f.random.pick(&[own, own, vector, element.scalar()]);
            types.insert(f.random.below(types.len()), other);
        }
    }
    types.push(Element::Int(32).scalar());
    let arguments: Vec<_> = types.iter().map(|&ty| f.input(ty)).collect();
    let returned = types.iter().rposition(|&other| other == ty).expect("two have this type");

    let mut body = String::new();
    for (index, argument) in arguments.iter().enumerate() {
        let slot = f.buffers.len();
        let align = f.destination(argument).align;
        body += &format!("  %slot{index} = getelementptr ptr, ptr %buffers, i32 {slot}\n");
        body += &format!("  %to{index} = load ptr, ptr %slot{index}\n");
        body += &format!("  store {} %a{index}, ptr %to{index}, align {align}\n", argument.ty);
    }
    let head = format!("{ty} @{}_callee", f.name);
    let parameters = list(types.iter().enumerate().map(|(index, ty)| format!("{ty} %a{index}")));
    f.callee = format!(
        "define {head}(ptr %buffers, {parameters}) noinline {{\n{body}  ret {ty} %a{returned}\n}}\n"
    );
    if f.peer.is_some() {
        f.callee_declaration = format!("declare {head}(ptr, {})\n", list(&types));
    }
    let name = f.instruction(format!("call {head}(ptr %buffers, {})", list(&arguments)));
    f.output(&Value { name, ..arguments[returned].clone() });
    // This one lives across the call.
    f.output(&arguments[0]);
}
