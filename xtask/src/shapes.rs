//! Functions that grow along one axis, for seeing how compile time scales. They are not run.

pub struct Shape {
    pub name: &'static str,
    /// A size at which it takes some milliseconds.
    pub usual: usize,
    pub module: fn(usize) -> String,
}

pub const SHAPES: [Shape; 13] = [
    Shape { name: "live-values", usual: 500, module: live_values },
    Shape { name: "many-blocks", usual: 2000, module: many_blocks },
    Shape { name: "many-phis", usual: 1000, module: many_phis },
    Shape { name: "nested-loops", usual: 200, module: nested_loops },
    Shape { name: "long-block", usual: 2000, module: long_block },
    Shape { name: "giant-switch", usual: 2000, module: giant_switch },
    Shape { name: "many-allocas", usual: 2000, module: many_allocas },
    Shape { name: "constant-array", usual: 20_000, module: constant_array },
    Shape { name: "wide-vector", usual: 1024, module: wide_vector },
    Shape { name: "wide-integer", usual: 256, module: wide_integer },
    Shape { name: "big-aggregate", usual: 1000, module: big_aggregate },
    Shape { name: "landing-pads", usual: 1000, module: landing_pads },
    Shape { name: "many-functions", usual: 2000, module: many_functions },
];

const OPERATIONS: [&str; 4] = ["add", "xor", "mul", "sub"];

/// Distinct indices give distinct constants of 31 bits.
fn scramble(index: usize) -> usize {
    (index * 2_654_435_761 + 12345) % (1 << 31)
}

fn repeat(indices: impl Iterator<Item = usize>, lines: impl Fn(usize) -> String) -> String {
    indices.map(lines).collect()
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

/// Returns a combination of the values from `%v0` on.
fn fold(count: usize) -> String {
    let step = |i: usize| format!("%f{} = {} i32 %f{i}, %v{i}\n", i + 1, ["add", "xor"][i % 2]);
    format!("%f0 = add i32 0, 0\n{}ret i32 %f{count}\n}}\n", repeat(0..count, step))
}

/// As many values are live as there are branches for them to cross.
fn live_values(count: usize) -> String {
    let loads = repeat(0..count, |i| format!("%v{i} = load volatile i32, ptr %p\n"));
    let branches = repeat(0..count, |i| {
        let next = i + 1;
        format!(
            "%c{i} = call i1 @test()\nbr i1 %c{i}, label %t{i}, label %b{next}\n\
             t{i}:\ncall void @g()\nbr label %b{next}\nb{next}:\n"
        )
    });
    let head = "declare i1 @test()\ndeclare void @g()\ndefine i32 @f(ptr %p) {\n";
    format!("{head}{loads}{branches}{}", fold(count))
}

/// A chain of conditional calls, each merged by a phi.
fn many_blocks(count: usize) -> String {
    let links = repeat(0..count, |i| {
        let (next, bound) = (i + 1, scramble(i));
        format!(
            "%c{i} = icmp ult i32 %x{i}, {bound}\nbr i1 %c{i}, label %t{i}, label %b{next}\n\
             t{i}:\n%y{i} = call i32 @g(i32 %x{i})\nbr label %b{next}\n\
             b{next}:\n%x{next} = phi i32 [%x{i}, %b{i}], [%y{i}, %t{i}]\n"
        )
    });
    format!("declare i32 @g(i32)\ndefine i32 @f(i32 %x0) {{\nb0:\n{links}ret i32 %x{count}\n}}\n")
}

/// A loop whose phis rotate by one place, which is one long parallel move.
fn many_phis(count: usize) -> String {
    let phi =
        |i| format!("%v{i} = phi i32 [{}, %entry], [%v{}, %loop]\n", scramble(i), (i + 1) % count);
    format!(
        "declare i1 @again(i32)\ndefine i32 @f() {{\nentry:\nbr label %loop\nloop:\n{}\
         %c = call i1 @again(i32 %v0)\nbr i1 %c, label %loop, label %exit\nexit:\n{}",
        repeat(0..count, phi),
        fold(count)
    )
}

/// Counted loops, each inside the one before.
fn nested_loops(count: usize) -> String {
    let heads = repeat(1..=count, |i| {
        let next = if i < count { format!("h{}", i + 1) } else { format!("l{count}") };
        format!(
            "h{i}:\n%i{i} = phi i32 [0, %h{}], [%n{i}, %l{i}]\n\
             call void @g(i32 %i{i})\nbr label %{next}\n",
            i - 1
        )
    });
    let latches = repeat((1..=count).rev(), |i| {
        format!(
            "l{i}:\n%n{i} = add i32 %i{i}, 1\n%c{i} = icmp ult i32 %n{i}, %limit\n\
             br i1 %c{i}, label %h{i}, label %l{}\n",
            i - 1
        )
    });
    let head = "declare void @g(i32)\ndefine void @f(i32 %limit) {\nh0:\nbr label %h1\n";
    format!("{head}{heads}{latches}l0:\nret void\n}}\n")
}

/// One block of loads and stores through pointers that may alias.
fn long_block(count: usize) -> String {
    let steps = repeat(0..count, |i| {
        format!(
            "%s{i} = getelementptr i32, ptr %p, i32 {}\n%v{i} = load i32, ptr %s{i}\n\
             %x{next} = {} i32 %x{i}, %v{i}\n\
             %d{i} = getelementptr i32, ptr %q, i32 {i}\nstore i32 %x{next}, ptr %d{i}\n",
            i * 7 % count,
            OPERATIONS[i % 4],
            next = i + 1
        )
    });
    format!("define i32 @f(ptr %p, ptr %q, i32 %x0) {{\n{steps}ret i32 %x{count}\n}}\n")
}

/// Half of the cases are dense and half are sparse, and all feed one phi.
fn giant_switch(count: usize) -> String {
    let value = |i: usize| if i % 2 == 1 { i as i64 / 2 } else { -1 - scramble(i) as i64 };
    format!(
        "declare i32 @g(i32)\ndefine i32 @f(i32 %x) {{\nentry:\nswitch i32 %x, label %join [\n{}]\n\
         {}join:\n%r = phi i32 [0, %entry]{}\nret i32 %r\n}}\n",
        repeat(0..count, |i| format!("i32 {}, label %c{i}\n", value(i))),
        repeat(0..count, |i| format!("c{i}:\n%v{i} = call i32 @g(i32 {i})\nbr label %join\n")),
        repeat(0..count, |i| format!(", [%v{i}, %c{i}]"))
    )
}

/// Stack objects that escape, of which eight are alive at a time.
fn many_allocas(count: usize) -> String {
    let objects = repeat(0..count, |i| format!("%a{i} = alloca [{} x i32]\n", 1 + i % 13));
    let lives = repeat(0..count + 8, |i| {
        let end = i.checked_sub(8).map(|i| format!("call void @llvm.lifetime.end.p0(ptr %a{i})\n"));
        let start = (i < count).then(|| {
            format!("call void @llvm.lifetime.start.p0(ptr %a{i})\ncall void @use(ptr %a{i})\n")
        });
        end.into_iter().chain(start).collect()
    });
    format!("declare void @use(ptr)\ndefine void @f() {{\n{objects}{lives}ret void\n}}\n")
}

/// A table of records, each with a pointer to relocate.
fn constant_array(count: usize) -> String {
    let records = list(count, |i| {
        let pointer = format!("ptr getelementptr (i8, ptr @base, i32 {i})");
        format!("%R {{ i32 {}, i8 {}, {pointer} }}", scramble(i), i % 128)
    });
    let head = "%R = type { i32, i8, ptr }\n@base = external global i8\n";
    format!("{head}@table = constant [{count} x %R] [{records}]\n")
}

/// Arithmetic, a selection and a scattered shuffle of one vector.
fn wide_vector(lanes: usize) -> String {
    let (ty, mask) =
        (format!("<{lanes} x i32>"), list(lanes, |i| format!("i32 {}", scramble(i) % (2 * lanes))));
    format!(
        "define void @f(ptr %p, ptr %q) {{\n\
         %a = load {ty}, ptr %p, align 4\n%b = load {ty}, ptr %q, align 4\n\
         %m = mul {ty} %a, %b\n%c = icmp slt {ty} %a, %b\n\
         %s = select <{lanes} x i1> %c, {ty} %m, {ty} %a\n\
         %r = shufflevector {ty} %s, {ty} %b, {ty} <{mask}>\n\
         store {ty} %r, ptr %p, align 4\nret void\n}}\n"
    )
}

/// The operations whose cost should be linear in an integer's words.
fn wide_integer(words: usize) -> String {
    let (ty, constant) =
        (format!("i{}", 64 * words), repeat(0..2 * words, |i| format!("{:08X}", scramble(i))));
    format!(
        "define i1 @f(ptr %p, ptr %q, i32 %k) {{\n\
         %a = load {ty}, ptr %p, align 8\n%b = load {ty}, ptr %q, align 8\n\
         %s = add {ty} %a, %b\n%x = xor {ty} %s, u0x{constant}\n\
         %n = zext i32 %k to {ty}\n%r = lshr {ty} %x, %n\n\
         store {ty} %r, ptr %p, align 8\n%c = icmp ult {ty} %r, %b\nret i1 %c\n}}\n"
    )
}

/// A struct that is loaded, changed in one field and stored as a value.
fn big_aggregate(count: usize) -> String {
    format!(
        "%S = type {{ {} }}\ndefine void @f(ptr %p, ptr %q, i32 %x) {{\n%a = load %S, ptr %p\n\
         %b = insertvalue %S %a, i32 %x, 0\nstore %S %b, ptr %q\nret void\n}}\n",
        list(count, |i| ["i32", "i8", "double", "ptr"][i % 4].into())
    )
}

/// Invokes whose clean-ups form a chain, as when objects are built in turn.
fn landing_pads(count: usize) -> String {
    let invokes = repeat(0..count, |i| {
        format!("%o{i} = invoke ptr @make(i32 {i}) to label %k{i} unwind label %p{i}\nk{i}:\n")
    });
    let pads = repeat(0..count, |i| {
        let inner = if i + 1 < count { format!(", [%e{0}, %u{0}]", i + 1) } else { String::new() };
        let rest = match i.checked_sub(1) {
            Some(outer) => format!("call void @drop(ptr %o{outer})\nbr label %u{outer}"),
            None => "resume {ptr, i32} %e0".into(),
        };
        format!(
            "p{i}:\n%l{i} = landingpad {{ptr, i32}} cleanup\nbr label %u{i}\n\
             u{i}:\n%e{i} = phi {{ptr, i32}} [%l{i}, %p{i}]{inner}\n{rest}\n"
        )
    });
    format!(
        "declare i32 @__gxx_personality_v0(...)\ndeclare ptr @make(i32)\n\
         declare void @drop(ptr) nounwind\n\
         define void @f() personality ptr @__gxx_personality_v0 {{\n{invokes}ret void\n{pads}}}\n"
    )
}

/// A chain of tiny functions, for the cost of each function and symbol.
fn many_functions(count: usize) -> String {
    let define = |i: usize| {
        format!(
            "define i32 @f{i}(i32 %x) {{\n%y = call i32 @f{}(i32 %x)\n\
             %z = {} i32 %y, {}\nret i32 %z\n}}\n",
            i - 1,
            OPERATIONS[i % 4],
            scramble(i)
        )
    };
    format!("declare i32 @f0(i32)\n{}", repeat(1..=count, define))
}
