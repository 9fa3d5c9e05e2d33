//! Functions that grow along one axis, for seeing how compile time scales. They are not run.

pub struct Shape {
    pub name: &'static str,
    /// A size at which it takes some milliseconds.
    pub usual: usize,
    pub module: fn(usize) -> String,
}

pub const SHAPES: [Shape; 4] = [
    Shape { name: "live-values", usual: 500, module: live_values },
    Shape { name: "many-blocks", usual: 2000, module: many_blocks },
    Shape { name: "many-phis", usual: 1000, module: many_phis },
    Shape { name: "nested-loops", usual: 200, module: nested_loops },
];

/// Distinct indices give distinct constants of 31 bits.
fn scramble(index: usize) -> usize {
    (index * 2_654_435_761 + 12345) % (1 << 31)
}

fn repeat(indices: impl Iterator<Item = usize>, lines: impl Fn(usize) -> String) -> String {
    indices.map(lines).collect()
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
