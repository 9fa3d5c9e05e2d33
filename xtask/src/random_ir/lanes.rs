//! The interpreter's operations that touch no memory, and where they give poison.

use super::interpreter::Stop;
use super::program::{Inst, Op};
use crate::matrix::oracle::{self, arithmetic};
use crate::matrix::types::{Bits, Element, Type, is_set, pack, small, unpack};

/// A lane is absent if it is poison.
pub type Lanes = Vec<Option<Bits>>;

pub fn is_nan(ty: Type, bits: &Bits) -> bool {
    matches!(ty.element, Element::Float(format) if format.decode(bits).is_nan())
}

pub fn is_division(name: &str) -> bool {
    matches!(name, "sdiv" | "udiv" | "srem" | "urem")
}

pub fn is_shift(name: &str) -> bool {
    matches!(name, "shl" | "lshr" | "ashr")
}

fn lane(inputs: &[Lanes], index: usize) -> Option<Vec<&Bits>> {
    inputs.iter().map(|input| input[index].as_ref()).collect()
}

fn overflows(name: &str, width: usize, x: &[&Bits]) -> bool {
    let exact = oracle::exact(name, width, x[0], x[1]);
    oracle::saturated(exact.clone(), width, name.starts_with('s')) != exact
}

/// `from` is the type of the first operand.
pub fn compute(op: &Op, from: Type, to: Type, inputs: &[Lanes]) -> Result<Lanes, Stop> {
    let width = from.width();
    let each = |rule: &dyn Fn(&[&Bits]) -> Option<Bits>| -> Lanes {
        (0..to.count()).map(|index| rule(&lane(inputs, index)?)).collect()
    };
    let whole = || inputs[0].iter().cloned().collect::<Option<Vec<Bits>>>();
    let position = |at: usize| {
        usize::try_from(inputs[at][0].as_ref()?).ok().filter(|&index| index < from.count())
    };
    Ok(match *op {
        Op::Arithmetic(name) if is_division(name) => {
            let divide = |x: &[&Bits]| {
                oracle::divides(name, width, x[0], x[1]).then(|| arithmetic(name, to.element, x))
            };
            let defined = Some(each(&divide)).filter(|lanes| !lanes.contains(&None));
            defined.ok_or(Stop::Undefined("a division traps"))?
        }
        Op::Arithmetic(name) => each(&|x| {
            let is_open =
                is_shift(name) && *x[1] >= width.into() || name == "copysign" && is_nan(from, x[1]);
            (!is_open).then(|| arithmetic(name, to.element, x))
        }),
        Op::Overflowing(name) => {
            let values = each(&|x| Some(arithmetic(name, to.element, x)));
            [values, each(&|x| Some(overflows(name, width, x).into()))].concat()
        }
        Op::Field(field) => inputs[0][field * to.count()..][..to.count()].to_vec(),
        Op::Compare(predicate) => {
            each(&|x| Some(oracle::compare(predicate, from.element, x[0], x[1]).into()))
        }
        Op::Cast("bitcast") => match whole().filter(|all| !all.iter().any(|it| is_nan(from, it))) {
            Some(all) => {
                unpack(&pack(&all, width), to.width(), to.count()).into_iter().map(Some).collect()
            }
            None => vec![None; to.count()],
        },
        Op::Cast(name) => each(&|x| {
            let result = oracle::cast(name, from.element, to.element, x[0]);
            if let ("fptosi" | "fptoui", Element::Float(format)) = (name, from.element) {
                let exact = format.decode(x[0]).truncated()?;
                (oracle::number(&result, to.width(), name == "fptosi") == exact).then_some(())?;
            }
            Some(result)
        }),
        Op::Select => {
            let choose = |index: usize| {
                let truth = inputs[0][index % from.count()].as_ref()?;
                inputs[if is_set(truth) { 1 } else { 2 }][index].clone()
            };
            (0..to.count()).map(choose).collect()
        }
        Op::Freeze | Op::Opaque => inputs[0].clone(),
        Op::Extract => vec![position(1).and_then(|index| inputs[0][index].clone())],
        Op::Insert => {
            let mut lanes = inputs[0].clone();
            match position(2) {
                Some(index) => lanes[index] = inputs[1][0].clone(),
                None => lanes.fill(None),
            }
            lanes
        }
        Op::Splat => vec![inputs[0][0].clone(); to.count()],
        Op::Shuffle(ref mask) => {
            mask.iter().map(|&it| inputs[it / from.count()][it % from.count()].clone()).collect()
        }
        Op::Reduce(name) => {
            let join = |x: Bits, y: Bits| arithmetic(name, to.element, &[&x, &y]);
            vec![whole().and_then(|all| all.into_iter().reduce(join))]
        }
        _ => unreachable!("the interpreter runs the rest itself"),
    })
}

pub fn keeps_promise(inst: &Inst, from: Type, to: Type, inputs: &[Lanes], result: &Lanes) -> bool {
    let (Some(promise), Op::Arithmetic(name) | Op::Cast(name) | Op::Compare(name)) =
        (inst.promise, &inst.op)
    else {
        return true;
    };
    let width = from.width();
    let is_negative = |bits: &Bits| bits.bit(width as u64 - 1);
    let holds = |x: Vec<&Bits>, result: &Bits| match (promise, *name) {
        ("nsw" | "nuw", "trunc") => {
            let is_signed = promise == "nsw";
            oracle::number(x[0], width, is_signed) == oracle::number(result, to.width(), is_signed)
        }
        ("nsw" | "nuw", _) => !overflows(&format!("{}{name}", &promise[1..2]), width, &x),
        ("exact", "lshr" | "ashr") => x[0] >> small(x[1]) << small(x[1]) == *x[0],
        ("exact", _) => arithmetic("mul", to.element, &[result, x[1]]) == *x[0],
        ("disjoint", _) => !is_set(&(x[0] & x[1])),
        ("nneg", _) => !is_negative(x[0]),
        ("samesign", _) => is_negative(x[0]) == is_negative(x[1]),
        _ => unreachable!("no rule for {promise}"),
    };
    let mut lanes = result.iter().enumerate();
    lanes.all(|(at, bits)| lane(inputs, at).zip(bits.as_ref()).is_none_or(|(x, it)| holds(x, it)))
}
