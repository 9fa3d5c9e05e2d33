//! Random C programs that can print their own variables before each statement.
//!
//! A statement has a line to itself, and `epoch` counts the turns of all loops, so an epoch and a
//! line name one moment of a run. With `-DTRUTH`, `AT` prints the variables at that moment.

use crate::random::Random;
use std::fmt::Write;

const PRELUDE: &str = r#"typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;
typedef u32 four __attribute__((vector_size(16)));
typedef u32 eight __attribute__((vector_size(32)));
typedef u16 short4 __attribute__((vector_size(8)));
typedef struct { u32 a; u8 b; u64 c; } record;
#ifdef WIDE
typedef unsigned __int128 wide;
#else
typedef u64 wide;
#endif
#ifdef TRUTH
int printf(const char *, ...);
#define S(x) printf("%u %d %s %llx\n", epoch, __LINE__, #x, (u64)(x) << (64 - 8 * sizeof(x)) >> (64 - 8 * sizeof(x)));
#define F(x) printf("%u %d %s %llx\n", epoch, __LINE__, #x, (u64)(x));
#define W(x) F(x) printf("%u %d %s.high %llx\n", epoch, __LINE__, #x, (u64)(x >> 32 >> 32));
#define AT(all) all
#else
#define AT(all)
#endif
volatile u32 epoch, sink;
volatile u64 noise = 0x9e3779b97f4a7c15;
__attribute__((noinline)) u64 opaque(u64 x) { return x * noise + 1; }
__attribute__((noinline)) void bump(u32 *p) { *p += noise; }
"#;

const SCALARS: [&str; 13] = [
    "u8", "i8", "u16", "u32", "i32", "u64", "i64", "u32", "u64", "wide", "float", "double", "_Bool",
];

struct Generator {
    random: Random,
    /// Each part of a variable that can be assigned, with its type.
    places: Vec<(String, &'static str)>,
    /// Each is inlined at one call.
    helpers: String,
    body: String,
}

pub fn program(seed: u64) -> String {
    let (random, helpers, body) = (Random::new(seed), String::new(), String::new());
    let mut this = Generator { random, places: Vec::new(), helpers, body };
    for (name, ty) in [("p", "u32"), ("q", "u64"), ("r", "double"), ("s", "i8")] {
        this.places.push((name.into(), ty));
    }
    for number in 0..5 + this.random.below(6) {
        let (ty, name) = (this.random.pick(&SCALARS), format!("v{number}"));
        let value = this.value(ty);
        this.line(format!("{ty} {name} = {value};"));
        this.places.push((name, ty));
    }
    let (vector, lanes, lane) =
        this.random.pick(&[("four", 4, "u32"), ("eight", 8, "u32"), ("short4", 4, "u16")]);
    this.line(format!("{vector} lanes = {{p, q, 3, p ^ q}}; lanes += (u16)q;"));
    this.line("record both = {p + 1, s, q * 3}; record held = {p * 5, 1, q};".into());
    let parts = [
        ("both.a", "u32"),
        ("both.b", "u8"),
        ("both.c", "u64"),
        ("held.a", "u32"),
        ("held.b", "u8"),
    ];
    this.places.extend(parts.map(|(name, ty)| (name.into(), ty)));
    this.places.extend([0, lanes - 1].map(|it| (format!("lanes[{it}]"), lane)));
    this.line("bump(&held.a);".into());
    this.block(14, 0);
    this.line("bump(&held.a);".into());
    let kept: Vec<_> = (0..this.places.len()).filter(|_| !this.random.one_in(4)).collect();
    let sum: String = kept.iter().map(|&it| format!(" + (u64){}", this.places[it].0)).collect();
    let shown = this.places.iter().map(|(name, ty)| match *ty {
        "float" | "double" => format!(" F({name})"),
        "wide" => format!(" W({name})"),
        _ => format!(" S({name})"),
    });
    format!(
        "{PRELUDE}#define ALL{}\n{}\
         __attribute__((noinline)) u64 subject(u32 p, u64 q, double r, i8 s) {{\n{}\
         AT(ALL) sink = 0;\nAT(ALL) return 1{sum};\n}}\n\
         int main(void) {{ sink = subject(noise >> 7, noise * 5, (u16)noise, noise); }}\n",
        shown.collect::<String>(),
        this.helpers,
        this.body
    )
}

impl Generator {
    fn line(&mut self, text: String) {
        writeln!(self.body, "{text}").expect("a string grows");
    }

    fn place(&mut self) -> (String, &'static str) {
        self.places[self.random.below(self.places.len())].clone()
    }

    /// Floats only ever hold small natural numbers, which every conversion keeps.
    fn value(&mut self, ty: &str) -> String {
        let (one, other, number) = (self.place().0, self.place().0, self.random.below(4000));
        let value = match self.random.below(9) {
            0 => format!("{number}"),
            1 => format!("(u64){one}"),
            2 => format!("(u64){one} + {number}"),
            3 => format!("(u64){one} >> {}", number % 40),
            4 => format!("(i32)(u64){one} >> {}", number % 20),
            5 => format!("(wide)(u64){one} * (noise + (u64){other})"),
            6 => format!("(u64){one} < (u64){other} ? (u64){one} : {number}"),
            _ => format!("(u64){one} {} (u64){other}", self.random.pick(&["+", "-", "^", "*"])),
        };
        match ty {
            "float" | "double" => format!("(u16)({value})"),
            "_Bool" => format!("({value}) >> 2 & 1"),
            _ => value,
        }
    }

    fn block(&mut self, statements: usize, depth: usize) {
        for _ in 0..statements {
            let (name, ty) = self.place();
            let (value, number) = (self.value(ty), self.random.below(1000));
            let narrow = if matches!(ty, "float" | "double") { "(u16)" } else { "" };
            match self.random.below(if depth < 2 { 15 } else { 12 }) {
                0 => self.line(format!("AT(ALL) {name} = {narrow}opaque({value});")),
                1 if number % 2 == 0 => self.line("AT(ALL) opaque(1);".into()),
                1 => self.line("bump(&held.a);".into()),
                2 | 3 => self.line(format!("AT(ALL) sink = {number};")),
                4 => self.line("AT(ALL) lanes = lanes * lanes + 7;".into()),
                5 => {
                    let id = self.helpers.len();
                    self.helpers += &format!(
                        "static inline __attribute__((always_inline)) u64 h{id}(u64 x, u16 y) {{\n\
                         AT(S(x) S(y)) u64 z = x * y + {number};\n\
                         AT(S(x) S(y) S(z)) sink = {id};\n\
                         AT(S(x) S(y) S(z)) x = z ^ x >> 3;\n\
                         AT(S(x) S(y) S(z)) return x + y;\n}}\n"
                    );
                    self.line(format!("AT(ALL) {name} = {narrow}h{id}({value}, (u64){name});"));
                }
                6 => {
                    let same = self.places.iter().rfind(|it| it.1 == ty).cloned();
                    let other = same.map_or(name.clone(), |it| it.0);
                    self.line(format!("{{ {ty} old = {name};"));
                    self.line(format!("AT(ALL) {name} = {other};"));
                    self.line(format!("AT(ALL) {other} = old; }}"));
                }
                12 => {
                    self.line(format!("AT(ALL) if ((u64){name} >> 1 & 1) {{"));
                    self.block(2, depth + 1);
                    self.line("} else {".into());
                    self.block(number % 3, depth + 1);
                    // The jump has no line, and must not seem to be a part of an assignment.
                    self.line("sink = 1;".into());
                    self.line("}".into());
                }
                13 | 14 => {
                    self.line("for (u32 turn = noise % 2 + 1; turn; turn--) { epoch++;".into());
                    self.block(4, depth + 1);
                    self.line("}".into());
                }
                _ => self.line(format!("AT(ALL) {name} = {value};")),
            }
        }
    }
}
