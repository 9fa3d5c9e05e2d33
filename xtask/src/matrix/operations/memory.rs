//! Loads and stores of every kind. Lanes that are switched off point at guard pages where they can.

use super::{EVERY, FLOATS, INTEGERS, NATIVE, NATIVE_INTEGERS, Table};
use crate::matrix::function::{Address, Function, Value};
use crate::matrix::instructions::{FORMS, Form};
use crate::matrix::types::{Bits, Element, Type, is_set, power};
use crate::matrix::{inputs, oracle};

const INDEXED_LANES: usize = 24;

/// How the lanes of an access find their places in memory.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Consecutive,
    /// Active lanes are next to each other.
    Packed,
    Indexed,
    Strided,
}

/// Memory, and the element of it that each active lane touches.
struct Access {
    memory: Value,
    address: Address,
    pointer: Value,
    places: Vec<Option<usize>>,
    stride: Option<Value>,
}

pub fn add_to(table: &mut Table) {
    table.add("load-store", EVERY, 3, |f, ty, _| {
        let lanes = f.draw(ty, |random, _| inputs::any(random, ty.element));
        let value = f.load(ty, lanes);
        f.store(&value);
    });
    table.add("extending-load", &[&INTEGERS[..7]], 6, |f, ty, variant| {
        let wide = NATIVE_INTEGERS[1 + variant / 2];
        if wide.width() > ty.width() {
            let lanes = f.draw(ty, |random, _| inputs::any(random, ty.element));
            let narrow = f.load(ty, lanes);
            let value = f.cast(["zext", "sext"][variant % 2], &narrow, wide);
            f.store(&value);
        }
    });
    table.add("truncating-store", &[&INTEGERS[..7]], 3, |f, ty, variant| {
        let wide = ty.of(NATIVE_INTEGERS[1 + variant]);
        if wide.width() > ty.width() {
            let (a, b) = (f.input(wide), f.input(wide));
            let sum = f.apply("add", &[&a, &b]);
            let value = f.cast("trunc", &sum, ty.element);
            f.store(&value);
        }
    });
    table.add("getelementptr", &[&INTEGERS[1..10]], 6, address);

    let whole = [NATIVE_INTEGERS, &FLOATS[..4], &[Element::Int(128), Element::Pointer]];
    for (name, layout, variants) in [
        ("masked.load", Layout::Consecutive, 4),
        ("masked.store", Layout::Consecutive, 4),
        ("masked.expandload", Layout::Packed, 2),
        ("masked.compressstore", Layout::Packed, 2),
        ("masked.gather", Layout::Indexed, 8),
        ("masked.scatter", Layout::Indexed, 6),
        ("vp.load", Layout::Consecutive, 1),
        ("vp.store", Layout::Consecutive, 1),
        ("vp.gather", Layout::Indexed, 1),
        ("vp.scatter", Layout::Indexed, 1),
        ("experimental.vp.strided.load", Layout::Strided, 1),
        ("experimental.vp.strided.store", Layout::Strided, 1),
    ] {
        let elements = if name.contains("vp.") { NATIVE } else { &whole };
        let test = name.trim_start_matches("experimental.");
        table.add_vector(test, elements, variants, move |f, ty, _| masked(f, name, layout, ty));
    }
    table.add_vector("vector.compress", NATIVE, 1, compress);
}

/// A `getelementptr` with indices of type `ty`, where the base or the index may be a scalar.
fn address(f: &mut Function, ty: Type, variant: usize) {
    let pointers = ty.of(Element::Pointer);
    let base =
        f.input(if variant.is_multiple_of(3) { Element::Pointer.scalar() } else { pointers });
    let form = FORMS[variant / 3 * 2];
    let index = f.operand(if variant % 3 == 1 { ty.element.scalar() } else { ty }, form);
    let (pointee, size, field, offset) = f.random.pick(&[
        ("i8", 1, "", 0),
        ("i32", 4, "", 0),
        ("double", 8, "", 0),
        ("[7 x i16]", 14, ", i64 3", 6),
        ("{ i32, i32, i32 }", 12, ", i32 2", 8),
    ]);
    let text = format!("getelementptr {pointee}, {base}, {index}{field}");
    let result = f.define(pointers, text, |at| {
        let [base, index] = [&base, &index].map(|value| value.broadcast(at, ty.count()));
        let distance = oracle::signed(index, ty.width()) * size + offset;
        oracle::wrapped(oracle::signed(base, pointers.width()) + distance, pointers.width())
    });
    f.output(&result);
}

fn masked(f: &mut Function, name: &str, layout: Layout, ty: Type) {
    let count = ty.count();
    // A consecutive access often hangs over the end of its buffer.
    let may_overhang = matches!(layout, Layout::Consecutive | Layout::Packed) && f.random.one_in(2);
    let reach = if may_overhang { 1 + f.random.below(count) } else { count };
    let mut lanes = f.mask_lanes(ty);
    let length = name.contains("vp.").then(|| {
        let most = f.random.pick(&[reach, count]);
        let length = f.vector_length(most);
        (length, most)
    });
    if length.as_ref().is_none_or(|&(_, most)| most > reach) {
        lanes.chunks_mut(count).for_each(|trial| trial[reach..].fill(Bits::ZERO));
    }
    let mask = match f.random.below(6) {
        0 => f.constant(ty.mask(), &lanes[count..2 * count]),
        1 => f.constant(ty.mask(), &lanes[3 * count..4 * count]),
        _ => f.mask_of(ty, lanes),
    };
    let length = length.map(|(length, _)| length);
    let active = match &length {
        Some(length) => super::predicated::active(&mask, length),
        None => mask.lanes.iter().map(is_set).collect(),
    };
    let Access { mut memory, address, pointer, places, stride } =
        access(f, layout, ty, reach, &active);

    let mut overloads = vec![ty];
    overloads.extend((layout != Layout::Packed).then_some(pointer.ty));
    overloads.extend(stride.as_ref().map(|stride| stride.ty));
    let mut arguments = vec![&pointer];
    arguments.extend(stride.iter().chain([&mask]).chain(&length));
    if name.ends_with("load") || name.ends_with("gather") {
        let rest = match f.random.below(4) {
            _ if length.is_some() => f.poison(ty),
            0 => f.poison(ty),
            1 => f.uniform(ty, 0u8),
            _ => f.input(ty),
        };
        arguments.extend(length.is_none().then_some(&rest));
        let call = f.call(ty, name, &overloads, &arguments);
        let mut result = f.define(ty, call, |at| {
            places[at].map_or(&rest.lanes[at], |place| &memory.trial(at / count)[place]).clone()
        });
        result.open = rest.open.iter().copied().filter(|&at| !active[at]).collect();
        f.output(&result);
    } else {
        let value = f.input(ty);
        arguments.insert(0, &value);
        let call = f.call("void", name, &overloads, &arguments);
        f.line(call);
        for (at, place) in places.iter().enumerate() {
            if let Some(place) = place {
                memory.lanes[at / count * memory.ty.count() + place] = value.lanes[at].clone();
            }
        }
        f.expect(&address, memory);
    }
}

fn access(f: &mut Function, layout: Layout, ty: Type, reach: usize, active: &[bool]) -> Access {
    let (count, size) = (ty.count(), ty.width() / 8);
    let step = if layout == Layout::Strided { 1 + f.random.below(3) } else { 1 };
    let length = if layout == Layout::Indexed { INDEXED_LANES } else { (reach - 1) * step + 1 };
    let mut memory = f.uniform(ty.element.times(length), 0u8);
    memory.lanes = f.draw(memory.ty, |random, _| inputs::any(random, ty.element));
    // Bochs reads a whole vector for an expanding load.
    let slack = if layout == Layout::Packed && f.runs_on_bochs { 64 } else { 0 };
    let mut address = f.buffer(memory.ty, &memory.lanes, slack);
    address.align = f.random.pick(&[1, size, size]);

    let mut place = |at: usize| match layout {
        Layout::Consecutive | Layout::Strided => at % count * step,
        Layout::Packed => active[at - at % count..at].iter().filter(|&&is_on| is_on).count(),
        Layout::Indexed => f.random.below(INDEXED_LANES),
    };
    let places: Vec<_> = (0..active.len()).map(|at| active[at].then(|| place(at))).collect();
    let pointer = if layout == Layout::Indexed {
        pointers(f, ty, &address, &places)
    } else {
        address.argument()
    };
    let stride = (layout == Layout::Strided).then(|| {
        let form = f.random.pick(&[Form::Variable, Form::Constant]);
        f.operand_with(Element::Int(64).scalar(), form, |_| (step * size).into())
    });
    Access { memory, address, pointer, places, stride }
}

/// Pointers to `places`, from indices that are negative, or have the top bit set if unsigned.
fn pointers(f: &mut Function, ty: Type, address: &Address, places: &[Option<usize>]) -> Value {
    let (width, extension) = f.random.pick(&[
        (32, ""),
        (32, "sext"),
        (32, "zext"),
        (64, ""),
        (64, ""),
        (8, "zext"),
        (16, ""),
    ]);
    let size = ty.width() as i64 / 8;
    let scale = f.random.pick(&[size, size, 1]);
    let bias =
        if extension == "zext" { (1 << (width - 1)) - 5 } else { -(INDEXED_LANES as i64) / 2 };
    let scale = if width == 8 { size } else { scale };
    let mut indices = f.input_with(ty.of(Element::Int(width)), |random, at| match places[at] {
        Some(place) => oracle::wrapped(place as i64 * size / scale + bias, width),
        None => inputs::uniform(random, width) | power(width - 2),
    });
    if !extension.is_empty() {
        indices = f.cast(extension, &indices, Element::Int(64));
    }
    let base =
        f.instruction(format!("getelementptr i8, ptr {}, i64 {}", address.name, -bias * scale));
    let pointee = if scale == size { ty.element } else { Element::Int(8) };
    let mut name = f.instruction(format!("getelementptr {pointee}, ptr {base}, {indices}"));
    let ty = ty.of(Element::Pointer);
    if f.random.one_in(4) {
        // A trip through memory leaves a plain vector of pointers, with no base to be found.
        let slot = f.instruction(format!("alloca {ty}, align 8"));
        f.line(format!("store volatile {ty} {name}, ptr {slot}, align 8"));
        name = f.instruction(format!("load volatile {ty}, ptr {slot}, align 8"));
    }
    Value { ty, name: format!("align {} {name}", address.align), ..address.argument() }
}

fn compress(f: &mut Function, ty: Type, _: usize) {
    let (a, mask, rest) = (f.input(ty), f.mask(ty), f.input(ty));
    let call = f.call(ty, "experimental.vector.compress", &[ty], &[&a, &mask, &rest]);
    let result = f.define(ty, call, |at| {
        let pairs = a.trial(at / ty.count()).iter().zip(mask.trial(at / ty.count()));
        let kept = pairs.filter(|(_, bit)| is_set(bit)).nth(at % ty.count());
        kept.map_or(&rest.lanes[at], |(lane, _)| lane).clone()
    });
    f.output(&result);
}
