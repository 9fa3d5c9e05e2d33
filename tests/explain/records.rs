//! The data in a page, against what the command writes when nothing observes it.

use std::collections::BTreeSet;
use std::fs;

use object::{Object, ObjectSection, ObjectSymbol};
use serde_json::Value;

use crate::{Scratch, X86, root};

struct Function {
    figures: Value,
    data: Value,
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The functions that the page shows in full.
fn explain(scratch: &Scratch, arguments: &str) -> Vec<Function> {
    let [page, _] = scratch.run(&format!("lanewright explain {arguments} -o -"));
    let element = |id: &str| {
        let (_, rest) = page.split_once(&format!("json\" id=\"{id}\">"))?;
        Some(serde_json::from_str::<Value>(rest.split_once("</script>")?.0).unwrap())
    };
    let module = element("module").unwrap();
    let functions = list(&module["functions"]).iter().enumerate().filter_map(|(at, figures)| {
        Some(Function { figures: figures.clone(), data: element(&format!("function-{at}"))? })
    });
    let functions: Vec<_> = functions.collect();
    assert!(!functions.is_empty(), "{arguments}");
    functions
}

impl Function {
    fn name(&self) -> &str {
        text(&self.figures["name"])
    }

    fn position(&self, column: &str) -> usize {
        list(&self.data["columns"]).iter().position(|it| it["name"] == column).expect(column)
    }

    fn column(&self, name: &str) -> &Value {
        &self.data["columns"][self.position(name)]
    }

    fn text(&self, interned: &Value) -> &str {
        text(&self.data["texts"][number(interned)])
    }

    fn rows(&self, column: &str) -> Vec<&str> {
        list(&self.column(column)["text"]).iter().map(|it| self.text(it)).collect()
    }

    fn field(&self, column: &str, field: &str, row: usize) -> Option<&Value> {
        list(&self.column(column)[field]).iter().find(|it| it[0] == row).map(|it| &it[1])
    }

    fn notes(&self, column: &str, row: usize) -> Vec<&str> {
        self.field(column, "notes", row)
            .map_or(&[][..], list)
            .iter()
            .map(|it| self.text(it))
            .collect()
    }

    /// The rows of the column `earlier` that a line of the assembly came from.
    fn origins(&self, line: usize, earlier: &str) -> BTreeSet<usize> {
        let later = &list(&self.data["columns"])[self.position(earlier) + 1..];
        later.iter().rev().fold(BTreeSet::from([line]), |rows, column| {
            let from = rows.iter().map(|&row| &column["from"][row]);
            from.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), |all| all))
                .map(number)
                .collect()
        })
    }

    /// The texts in `earlier` that the lines with `mnemonic` came from, for each such line.
    fn origins_of(&self, mnemonic: &str, earlier: &str) -> Vec<String> {
        let (lines, rows) = (self.rows("assembly"), self.rows(earlier));
        let found = (0..lines.len()).filter(|&line| lines[line].trim().starts_with(mnemonic));
        let texts =
            |line| self.origins(line, earlier).iter().map(|&row| rows[row]).collect::<Vec<_>>();
        found.map(|line| texts(line).join("\n")).collect()
    }
}

/// `kernels.c` for each target of this build, vectorised.
fn kernels(scratch: &Scratch) -> Vec<String> {
    let compile = |name: &str| {
        let target = match name {
            "x86-64" => "x86_64-linux-gnu -march=x86-64-v3",
            "riscv64" => "riscv64-linux-gnu -march=rv64gcv",
            "aarch64" => "aarch64-linux-gnu -march=armv8-a+sve",
            _ => "armv7-linux-gnueabihf -mfpu=neon -ffast-math",
        };
        scratch.run(&format!(
            "clang-22 --target={target} -O2 -g -c -emit-llvm kernels.c -o {name}.bc"
        ));
        format!("{name}.bc")
    };
    lanewright::command::target_names().into_iter().map(compile).collect()
}

#[test]
fn the_assembly_and_its_bytes_are_those_of_a_plain_compilation() {
    let scratch = Scratch::new();
    let mut inputs = kernels(&scratch);
    scratch.run(&format!("lanewright types.ll {X86} -stop-after=legalizer -o legal.mir"));
    scratch.run(&format!("lanewright types.ll {X86} -stop-after=regalloc -o allocated.mir"));
    inputs.extend(["types.ll", "inline.ll"].map(|name| format!("{name} {X86}")));
    inputs.extend(["settings.ll", "legal.mir", "allocated.mir"].map(String::from));
    let flags = [
        "-O0",
        "-O2 -verify-machineinstrs",
        "-regalloc=basic -stress-regalloc=4 -disable-pass=sink",
    ];
    for arguments in inputs.iter().flat_map(|input| flags.map(|flags| format!("{input} {flags}"))) {
        let [assembly, _] = scratch.run(&format!("lanewright {arguments} -filetype=asm -o -"));
        scratch.run(&format!("lanewright {arguments} -o plain.o"));
        let object = fs::read(scratch.path("plain.o")).unwrap();
        for function in explain(&scratch, &arguments) {
            let name = function.name();
            let (_, from_label) = assembly.split_once(&format!("\n{name}:\n")).unwrap();
            let (body, _) = from_label.split_once(&format!("\t.size\t{name},")).unwrap();
            let is_bound = |line: &&str| line.starts_with(".Lstart") || line.starts_with(".Lfunc");
            let lines: Vec<_> = body.lines().filter(|line| !is_bound(line)).collect();
            assert_eq!(function.rows("assembly"), lines, "{arguments}: {name}");
            check_bytes(&function, &object, &arguments);
        }
    }
}

fn check_bytes(function: &Function, object: &[u8], arguments: &str) {
    let object = object::File::parse(object).unwrap();
    let symbol = object.symbol_by_name(function.name()).unwrap();
    let section = object.section_by_index(symbol.section_index().unwrap()).unwrap();
    assert_eq!(function.figures["bytes"], symbol.size(), "{arguments}: {}", function.name());
    if function.name() == "macro" {
        return;
    }
    let mut code = section.data_range(symbol.address(), symbol.size()).unwrap().unwrap();
    for entry in list(&function.column("assembly")["margin"]) {
        let digits = text(&entry[1]).split(' ');
        let shown: Vec<_> = digits.map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect();
        let own = code.split_off(..shown.len()).unwrap();
        let notes = function.notes("assembly", number(&entry[0]));
        let is_open = notes.iter().any(|note| note.contains("filled in later"));
        assert!(is_open || own == shown, "{arguments}: {} at row {}", function.name(), entry[0]);
    }
    assert!(code.is_empty(), "{arguments}: {} has bytes that no line shows", function.name());
}

#[test]
fn assembly_leads_back_to_the_input_and_the_source() {
    let scratch = Scratch::with_c();
    let brighten = explain(&scratch, "brighten.ll").remove(0);
    let divisions = brighten.origins_of("idivl", "LLVM IR");
    assert!(
        divisions.len() == 3 && divisions.iter().all(|it| it.starts_with("%div = sdiv")),
        "{divisions:?}"
    );
    assert_eq!(brighten.origins_of("idivl", "source"), ["    colour = colour * gain / scale;"; 3]);

    let functions = explain(&scratch, &format!("types.ll {X86}"));
    let expected = "%address = getelementptr i32, ptr %base, i64 %index\n\
                    %loaded = load i32, ptr %address\n%sum = add i32 %loaded, %x";
    assert_eq!(functions[0].origins_of("addl", "LLVM IR"), [expected]);
    assert_eq!(functions[2].origins_of("ret", "LLVM IR"), ["ret i32 %y }"]);

    fs::remove_file(scratch.path("brighten.c")).unwrap();
    assert_eq!(
        explain(&scratch, "brighten.ll")[0].origins_of("idivl", "source"),
        ["(not found)"; 3]
    );
}

#[test]
fn bitcode_is_numbered_as_the_disassembler_numbers_it() {
    let scratch = Scratch::with_c();
    let [listing, _] = scratch.run("llvm-dis-22 kernels.bc -o -");
    for function in explain(&scratch, "kernels.bc") {
        let (_, body) = listing.split_once(&format!(" @{}(", function.name())).unwrap();
        let locals = |line: &str| {
            let names =
                line.split('%').skip(1).map(|it| it.split(|c: char| !c.is_ascii_digit()).next());
            names.flatten().map(String::from).collect::<Vec<_>>()
        };
        let written =
            body.lines().take_while(|&line| line != "}").filter(|it| it.starts_with("  %"));
        let shown = function.rows("LLVM IR").into_iter().filter(|row| row.starts_with('%'));
        assert_eq!(shown.map(locals).collect::<Vec<_>>(), written.map(locals).collect::<Vec<_>>());
    }
}

#[test]
fn every_pass_is_a_column_or_is_folded_and_has_a_description() {
    let function =
        explain(&Scratch::new(), &format!("types.ll {X86} -O3 -function=folded")).remove(0);
    let columns = list(&function.data["columns"]);
    let all = columns.iter().flat_map(|column| [column].into_iter().chain(list(&column["idle"])));
    let names: Vec<_> = all.clone().map(|it| text(&it["name"])).collect();
    assert_eq!(names[1..names.len() - 1], lanewright::command::pass_names());
    for pass in all {
        assert_ne!(pass["about"], "", "crates/explain/src/passes.rs lacks {}", pass["name"]);
    }
    assert!(columns.iter().all(|column| column["name"] != "legalizer"));
    assert!(columns.windows(2).all(|pair| pair[0]["text"] != pair[1]["text"]));
}

#[test]
fn illegal_types_and_operations_have_their_steps() {
    let function = explain(&Scratch::new(), &format!("types.ll {X86} -function=odd")).remove(0);
    let steps = |table: &str, subject: &str| {
        let entry = list(&function.data[table]).iter().find(|it| it["subject"] == subject);
        list(&entry.expect(subject)["steps"]).iter().map(text).collect::<Vec<_>>()
    };
    let odd = ["elements promoted to <3 x i8>", "widened to <4 x i8>", "widened to <16 x i8>"];
    assert_eq!(steps("types", "<3 x i7>"), odd);
    assert_eq!(steps("types", "i128"), ["split into two of i64"]);
    assert_eq!(
        steps("operations", "G_MUL on <3 x i7>")[0],
        "G_MUL on <3 x i7>: elements promoted to <3 x i8>"
    );
    let halved = [
        "G_ADD on <16 x i32>: split into 2 of <8 x i32>",
        "G_ADD on <8 x i32>: split into 2 of <4 x i32> (2 times)",
    ];
    assert_eq!(steps("operations", "G_ADD on <16 x i32>"), halved);
    assert_eq!(steps("operations", "G_SDIV on i128")[0], "G_SDIV on i128: a call of __divti3");
}

#[test]
fn each_selected_instruction_names_a_line_that_exists() {
    let scratch = Scratch::new();
    for input in kernels(&scratch) {
        let function = explain(&scratch, &format!("{input} -function=polynomial")).remove(0);
        let kinds = text(&function.column("instruction-select")["kinds"]);
        let mut from_rules = 0;
        for (row, _) in kinds.match_indices('i') {
            let [note] = function.notes("instruction-select", row)[..] else {
                panic!("{input}: {row}")
            };
            let Some(author) = note.strip_prefix("Selected by ") else {
                assert!(note.starts_with("Needs no rule"), "{note}");
                continue;
            };
            let (place, rule) = author.split_once(": ").unwrap_or((author, ""));
            let (file, line) = place.split_once(':').unwrap();
            let source = fs::read_to_string(root().join(file)).expect(file);
            let line = source.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap();
            assert!(rule.is_empty() || line.contains('(') && rule.contains("=>"), "{note}");
            from_rules += usize::from(!rule.is_empty());
        }
        assert!(from_rules > 10, "{input}");
    }
    let function = explain(&scratch, "x86-64.bc -function=polynomial").remove(0);
    let rows = function.rows("instruction-select");
    let rule_of = |opcode: &str| {
        let row = rows.iter().position(|row| row.contains(opcode)).expect(opcode);
        function.notes("instruction-select", row)[0]
    };
    // The first is a nested matcher's, and the second was replaced by its VEX form.
    assert!(rule_of("cmp").contains("=> (cmp"), "{}", rule_of("cmp"));
    assert!(rule_of("vpaddw").contains("(paddw"), "{}", rule_of("vpaddw"));
}

#[test]
fn each_vsetvli_has_its_reason() {
    let function = explain(&Scratch::new(), "settings.ll").remove(0);
    let reasons: Vec<_> = list(&function.data["settings"]).iter().map(|it| text(&it[0])).collect();
    let expected = [
        "when the function is entered",
        "the elements were 32 bits wide",
        "a call before it",
        "ahead of the loop",
    ];
    assert_eq!(
        function.rows("assembly").iter().filter(|it| it.contains("vset")).count(),
        reasons.len()
    );
    assert!(
        reasons.len() == expected.len() && reasons.iter().zip(expected).all(|(a, b)| a.contains(b)),
        "{reasons:#?}"
    );
}

#[test]
fn the_chart_and_the_comparison_agree_with_the_statistics() {
    let scratch = Scratch::with_c();
    scratch.run("llvm-extract-22 -func=polynomial kernels.bc -o one.bc");
    let trials = explain(&scratch, "one.bc")[0].data["trials"].clone();
    assert_eq!(list(&trials).len(), 4);
    for trial in list(&trials) {
        let arguments = format!("one.bc -regalloc={}", text(&trial["name"]));
        let [_, statistics] = scratch.run(&format!("lanewright {arguments} -stats -filetype=null"));
        let function = explain(&scratch, &arguments).remove(0);
        for field in ["spills", "reloads", "copies", "splits", "evictions"] {
            assert!(
                statistics.contains(&format!(" {} regalloc - {field}\n", trial[field])),
                "{arguments}: {field}"
            );
        }
        assert!(number(&trial["spills"]) > 0 && trial["bytes"] == function.figures["bytes"]);

        let chart = &function.data["chart"];
        let count = |table: &str, kind: &str| {
            list(&chart[table]).iter().filter(|it| it["kind"] == kind).count()
        };
        assert_eq!(count("episodes", "split"), number(&trial["splits"]));
        assert_eq!(count("episodes", "eviction"), number(&trial["evictions"]));
        assert_eq!(count("accesses", "spill"), number(&trial["spills"]));
        assert!(
            list(&chart["pressure"]).iter().any(|set| number(&set["peak"]) > number(&set["limit"]))
        );
        for lane in 0..list(&chart["lanes"]).len() {
            let bars = list(&chart["bars"])
                .iter()
                .filter(|bar| list(&bar["lanes"]).contains(&lane.into()));
            let stretches = bars.flat_map(|bar| list(&bar["stretches"]));
            // A stay that takes no time is still drawn one tick long.
            let long =
                stretches.map(|it| (number(&it[0]), number(&it[1]))).filter(|it| it.1 > it.0 + 1);
            let mut spans: Vec<_> = long.collect();
            spans.sort_unstable();
            assert!(
                spans.windows(2).all(|pair| pair[0].1 <= pair[1].0),
                "{arguments}: lane {lane}: {spans:?}"
            );
        }
    }
}

#[test]
fn the_graph_has_the_loop_and_its_frequency() {
    let function = explain(&Scratch::new(), "settings.ll").remove(0);
    let blocks = list(&function.data["graph"]["blocks"]);
    let head = blocks.iter().position(|block| !block["loop"].is_null()).unwrap();
    assert!(list(&blocks[head]["successors"]).contains(&head.into()) && blocks[head]["depth"] == 1);
    assert!(blocks[0]["frequency"] == 1.0 && blocks[head]["frequency"].as_f64() > Some(2.0));
}

#[test]
fn a_large_module_is_shown_in_part_unless_functions_are_named() {
    let scratch = Scratch::new();
    let function = |name: &str, length: usize| {
        let steps: String =
            (0..length).map(|at| format!("%x{} = xor i32 %x{at}, %y\n", at + 1)).collect();
        format!("define i32 @{name}(i32 %x0, i32 %y) {{\n{steps}ret i32 %x{length}\n}}\n")
    };
    let module = [function("small", 1), function("second", 10_000), function("first", 10_001)];
    fs::write(scratch.path("large.ll"), module.concat()).unwrap();
    let shown = |flags: &str| {
        let functions = explain(&scratch, &format!("large.ll {X86} -O0 {flags}"));
        functions.iter().map(|it| it.name().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(shown(""), ["small", "first"]);
    assert_eq!(shown("-function=second -function small"), ["small", "second"]);
}
