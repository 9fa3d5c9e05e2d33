//! Overlap by units, as `lanewright targets --registers` lists them, against a model of the bits
//! that each register occupies. The model knows only the registers' names.

use std::ops::Range;

use super::Scratch;

/// Some bits of a named piece of hardware.
type Bits = Vec<(String, Range<usize>)>;

/// The letters before a name's first number, that number, and the rest.
fn parts(name: &str) -> Option<(&str, usize, &str)> {
    let (prefix, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let (number, suffix) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    Some((prefix, number.parse().ok()?, suffix))
}

fn alone(name: &str) -> Bits {
    vec![(name.into(), 0..1)]
}

fn x86(name: &str) -> Bits {
    let legacy = ["a", "c", "d", "b", "sp", "bp", "si", "di"].into_iter().find_map(|stem| {
        let word = if stem.len() == 1 { format!("{stem}x") } else { stem.into() };
        let views = [
            (format!("{stem}l"), 0..8),
            (format!("{stem}h"), 8..16),
            (word.clone(), 0..16),
            (format!("e{word}"), 0..32),
            (format!("r{word}"), 0..64),
        ];
        Some(vec![(stem.into(), views.into_iter().find(|view| view.0 == name)?.1)])
    });
    legacy.unwrap_or_else(|| match parts(name) {
        Some(("r", number, suffix)) => {
            let width = [("b", 8), ("w", 16), ("d", 32)].into_iter().find(|each| each.0 == suffix);
            vec![(format!("r{number}"), 0..width.map_or(64, |each| each.1))]
        }
        Some((prefix @ ("xmm" | "ymm" | "zmm"), number, "")) => {
            vec![(format!("vector {number}"), 0..128 << (prefix.as_bytes()[0] - b'x'))]
        }
        _ => alone(name),
    })
}

/// `v8m2x3` is three groups of two registers.
fn riscv(name: &str) -> Bits {
    let Some(("v", first, shape)) = parts(name) else { return alone(name) };
    let count: usize =
        shape.split(['m', 'x']).filter_map(|factor| factor.parse::<usize>().ok()).product();
    vec![("vectors".into(), first..first + count)]
}

fn aarch64(name: &str) -> Bits {
    let vectors = |first: usize, count, bits| {
        (first..first + count).map(|n| (format!("vector {}", n % 32), 0..bits)).collect()
    };
    match parts(name) {
        Some(("d", number, "")) => vectors(number, 1, 64),
        Some(("q", number, "")) => vectors(number, 1, 128),
        Some(("z", number, "")) => vectors(number, 1, 2048),
        Some((kind, number, "")) => {
            let count = ["pair", "triple", "quad"].iter().position(|each| kind.ends_with(each));
            count.map_or_else(|| alone(name), |count| vectors(number, 2 + count, 128))
        }
        _ => alone(name),
    }
}

fn arm(name: &str) -> Bits {
    let member = |member: &str| match parts(member) {
        Some((kind @ ("s" | "d" | "q"), number, "")) => {
            let width = 32 << "sdq".find(kind).unwrap();
            vec![("extension registers".into(), number * width..(number + 1) * width)]
        }
        _ => alone(member),
    };
    name.split('_').flat_map(member).collect()
}

/// Each register's name and units.
fn listed(triple: &str) -> Vec<(String, u128)> {
    let listing = Scratch::new("").run(&format!("lanewright targets --registers {triple}"));
    assert!(listing.contains("\nclasses:\n") && listing.contains("\npressure sets:\n"));
    let register = |line: &str| {
        let mut words = line.split(';').next().unwrap().split_whitespace();
        let name = words.next().unwrap().to_owned();
        let units = words.skip(1).flat_map(|run| {
            let (first, last) = run.split_once('-').unwrap_or((run, run));
            first.parse::<u32>().unwrap()..=last.parse().unwrap()
        });
        (name, units.map(|unit| 1 << unit).sum())
    };
    listing.lines().skip(1).take_while(|line| line.starts_with(' ')).map(register).collect()
}

#[test]
fn registers_overlap_exactly_if_their_bits_do() {
    type Model = fn(&str) -> Bits;
    let models: [(bool, &str, Model); 4] = [
        (cfg!(feature = "x86"), "x86_64", x86),
        (cfg!(feature = "riscv"), "riscv64", riscv),
        (cfg!(feature = "aarch64"), "aarch64", aarch64),
        (cfg!(feature = "arm"), "armv7-linux-gnueabihf", arm),
    ];
    for (_, triple, model) in models.into_iter().filter(|each| each.0) {
        let registers: Vec<_> =
            listed(triple).into_iter().map(|(name, units)| (model(&name), name, units)).collect();
        assert!(registers.len() > 100, "{triple}");
        for (these, a, x) in &registers {
            for (those, b, y) in &registers {
                let meet = these.iter().any(|(one, p)| {
                    those
                        .iter()
                        .any(|(other, q)| one == other && p.start < q.end && q.start < p.end)
                });
                assert_eq!(x & y != 0, meet, "{a} and {b} on {triple}");
            }
        }
    }
}
