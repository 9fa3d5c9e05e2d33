//! The page as a reader meets it. One browser serves every step, since it is slow to start.

use serde_json::json;

use crate::browser::Browser;
use crate::{Scratch, X86};

type Step = fn(&mut Browser);

const SELECTED: &str = ".row[aria-selected=true]";

#[test]
fn the_page_works_in_a_browser() {
    let (scratch, profile) = (Scratch::with_c(), tempfile::tempdir().unwrap());
    let mut browser = Browser::start(profile.path());
    let steps: [(&str, Step); 3] = [
        ("brighten.ll", |browser| {
            clicking_links_the_columns(browser);
            the_keys_do_the_same(browser);
            both_themes_have_contrast(browser);
        }),
        ("kernels.bc", the_views_share_the_selection),
        ("hostile.ll", names_stay_text),
    ];
    for (input, step) in steps {
        scratch.run(&format!("lanewright explain {input} {X86} -o {input}.html"));
        browser.open(&scratch.path(&format!("{input}.html")));
        step(&mut browser);
    }

    let of_kind =
        |method: &'static str| browser.events.iter().filter(move |it| it["method"] == method);
    let troubles = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"];
    assert_eq!(troubles.into_iter().flat_map(of_kind).next(), None);
    let requests =
        of_kind("Network.requestWillBeSent").map(|it| it["params"]["request"]["url"].clone());
    let pages = steps.map(|(input, _)| format!("file://{}.html", scratch.path(input).display()));
    assert_eq!(requests.collect::<Vec<_>>(), pages);
}

fn linked(browser: &mut Browser, column: &str) -> String {
    browser.texts(&format!("[data-name='{column}'] .linked")).join("\n")
}

fn clicking_links_the_columns(browser: &mut Browser) {
    assert!(browser.texts("div.fold").contains(&"literal-pools changed nothing".into()));
    let passes = browser.texts(".pipeline li");
    assert_eq!(passes[2..passes.len() - 1], lanewright::command::pass_names());
    browser.click("[data-name='LLVM IR'] .row", "sdiv");
    assert!(linked(browser, "source").ends_with("colour = colour * gain / scale;"));
    let assembly = linked(browser, "assembly");
    assert!(assembly.contains("idivl") && !assembly.contains("pmuludq"), "{assembly}");
    let story = browser.texts("#story").concat();
    assert!(
        story.contains("was scalarized") && story.contains("Selected by targets/x86/"),
        "{story}"
    );

    browser.click("[data-name=assembly] .row", "idivl");
    assert!(linked(browser, "LLVM IR").starts_with("%div = sdiv"));
    browser.click("[data-name='LLVM IR'] .value", "%conv");
    assert!(browser.texts(SELECTED).concat().starts_with("%conv = zext"));
    assert_eq!(browser.texts(".value.marked"), ["%conv"; 2]);
}

fn the_keys_do_the_same(browser: &mut Browser) {
    browser.press("Escape");
    assert!(browser.texts(".linked").is_empty());
    browser.press("1");
    let focus = "document.activeElement.getAttribute('aria-label')";
    let reached = (0..20).any(|_| {
        browser.press("Tab");
        browser.evaluate(focus) == "source"
    });
    assert!(reached);
    for key in ["Home", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight"] {
        browser.press(key);
    }
    assert!(browser.texts(SELECTED).concat().starts_with("%mul = mul"));
    browser.press("ArrowRight");
    assert!(browser.texts(SELECTED).concat().contains("G_MUL"));
    browser.press("v");
    browser.press("v");
    assert!(
        !browser.texts(SELECTED).concat().contains("G_MUL") && !browser.texts(".marked").is_empty()
    );
    browser.press("2");
    assert!(
        browser
            .texts(".view:not([hidden])")
            .concat()
            .contains("G_MUL on <3 x i32>: widened to 4 lanes")
    );
}

fn both_themes_have_contrast(browser: &mut Browser) {
    let brightness = "['backgroundColor', 'color'].map((it) => Number(getComputedStyle(document.body)[it].match(/\\d+/)))";
    let is_dark = |browser: &mut Browser| {
        let [paper, ink]: [u8; 2] = serde_json::from_value(browser.evaluate(brightness)).unwrap();
        assert!(paper.abs_diff(ink) > 150);
        paper < ink
    };
    for scheme in ["dark", "light"] {
        let features = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        browser.call("Emulation.setEmulatedMedia", features);
        assert_eq!(is_dark(browser), scheme == "dark");
    }
    browser.click("#theme", "Dark");
    assert!(is_dark(browser));
}

fn the_views_share_the_selection(browser: &mut Browser) {
    assert_eq!(browser.texts("td.name"), ["polynomial", "choose"]);
    browser.click("th button", "function");
    assert_eq!(browser.texts("td.name"), ["choose", "polynomial"]);
    browser.click("td.name button", "polynomial");
    let rows = browser.texts("[data-name=assembly] .row").len();
    assert!((20..100).contains(&rows), "only the rows in sight are elements, not {rows}");

    browser.click("#findings button", "spills");
    let colours = "{ const canvas = document.querySelector('canvas');
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        return new Set(new Uint32Array(data.buffer)).size; }";
    assert!(browser.evaluate(colours).as_u64() > Some(10));
    browser.click(".episodes .row", "Evicted");
    assert!(browser.texts("#story").concat().contains("Evicted %"));
    browser.click(".chart", "");
    browser.press("Escape");
    browser.press("ArrowDown");
    assert!(browser.texts("#story h2").concat().starts_with("The history of %"));

    browser.press("3");
    assert_eq!(browser.texts(".block[aria-selected=true]").len(), 1);
    assert!(browser.texts(".graph").concat().contains("loop of about"));
    browser.press("Tab");
    browser.press("Enter");
    assert!(browser.texts(&format!("[data-name=regalloc] {SELECTED}")).concat().starts_with("bb."));
    browser.press("5");
    assert_eq!(
        browser.texts(".view:not([hidden]) th[scope]"),
        ["fast", "basic", "greedy (shown)", "pbqp"]
    );
}

fn names_stay_text(browser: &mut Browser) {
    let name = "</script><img src=x onerror=alert(1)>";
    browser.click("td.name button", name);
    assert_eq!(browser.texts("h1"), [name]);
    browser.click("[data-name='LLVM IR'] .row", "load");
    assert!(browser.texts("#story").concat().contains("@\"<!--<script>\""));
    for view in ["2", "3", "4", "5", "6"] {
        browser.press(view);
    }
    assert!(browser.texts("img").is_empty());
    assert_eq!(browser.texts("script:not([type])").len(), 1);
}
