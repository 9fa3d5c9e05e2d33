//! The explanation as one HTML file that needs nothing else.
//!
//! Whatever comes from the input is in JSON, which the page's code only ever makes text of. Each
//! function has an element of its own, so that only the one that is shown is parsed.

use serde_json::{Value, json};

use crate::column::Texts;
use crate::legalization::Illegal;
use crate::{Detail, Entry, Explanation, Figures, Trial, findings};

const SHELL: &str = include_str!("../page/shell.html");
const STYLE: &str = include_str!("../page/style.css");
const SCRIPT: [&str; 11] = [
    include_str!("../page/elements.js"),
    include_str!("../page/model.js"),
    include_str!("../page/rows.js"),
    include_str!("../page/passes.js"),
    include_str!("../page/story.js"),
    include_str!("../page/decisions.js"),
    include_str!("../page/graph.js"),
    include_str!("../page/chart.js"),
    include_str!("../page/registers.js"),
    include_str!("../page/tables.js"),
    include_str!("../page/main.js"),
];

impl Explanation {
    pub fn page(&self) -> String {
        let entry = |Entry { name, figures, .. }: &Entry| figures.json(name);
        let module = json!({
            "input": self.input,
            "triple": self.triple,
            "flags": self.flags,
            "functions": self.functions.iter().map(entry).collect::<Value>(),
        });
        let mut page = SHELL.replace("/* style */", STYLE) + &element("module", &module);
        for (number, Entry { figures, detail, .. }) in self.functions.iter().enumerate() {
            let data = detail.as_ref().map(|detail| data(figures, detail));
            page.extend(data.map(|data| element(&format!("function-{number}"), &data)));
        }
        page + "<script>\n\"use strict\";\n" + &SCRIPT.join("\n") + "</script>\n"
    }
}

/// With no `<` in it, nothing in the data can end the element or start a comment.
fn element(id: &str, data: &Value) -> String {
    let data = data.to_string().replace('<', "\\u003c");
    format!("<script type=\"application/json\" id=\"{id}\">{data}</script>\n")
}

fn data(figures: &Figures, detail: &Detail) -> Value {
    let findings = findings::of(figures, detail).into_iter();
    let findings =
        findings.map(|it| json!({ "text": it.text, "view": it.view, "warning": it.is_warning }));
    let mut texts = Texts::default();
    let mut data = json!({ "remarks": detail.remarks, "settings": detail.settings });
    data["findings"] = findings.collect();
    data["columns"] = detail.columns.iter().map(|column| column.json(&mut texts)).collect();
    data["texts"] = texts.all.into();
    data["types"] = detail.types.iter().map(Illegal::json).collect();
    data["operations"] = detail.operations.iter().map(Illegal::json).collect();
    data["graph"] = detail.graph.clone();
    data["chart"] = detail.chart.as_ref().map(|chart| chart.json.clone()).into();
    data["trials"] = detail.trials.iter().map(Trial::json).collect();
    data
}
