// What the legalizer did, what went lane by lane, and why the vector unit is configured where it is.

const LISTED_PLACES = 5;

function decisionsView(explained, showRow) {
  const code = (text) => html("code", {}, text);
  const textAt = ([column, row]) => explained.columns[column].textOf(row);
  const places = (all) => html("span", { class: "places" },
    someOf(all, LISTED_PLACES, (place) =>
      linkButton(code(textAt(place).match(/^%[\w.]+|\bG_\w+|\w+/)[0]), () => showRow(...place))));
  const steps = (all) => html("ol", {}, all.map((step) => html("li", {}, step)));
  const illegal = (entry) => [code(entry.subject), steps(entry.steps), places(entry.places)];
  const section = (title, about, nothing, headings, rows) => [
    html("h2", {}, title),
    html("p", { class: "faint" }, rows.length > 0 ? about : nothing),
    rows.length > 0 && table(headings, rows),
  ];
  const remarks = new Map();
  for (const [text, place] of explained.remarks.filter(([, place]) => place)) {
    if (!remarks.has(text)) remarks.set(text, []);
    remarks.get(text).push(place);
  }
  return {
    element: html("div", { class: "view prose" },
      section("Scalarized", "These vector operations are done one lane at a time, which is usually slow.",
        "No vector operation is done one lane at a time.",
        ["what and why", "where"], [...remarks].map(([text, all]) => [text, places(all)])),
      section("Illegal types", "No register holds these types, so each takes steps towards one that a register does hold.",
        "A register holds every type.", ["type", "steps", "values"], explained.types.map(illegal)),
      explained.settings.length > 0 && section("Vector configuration",
        "RISC-V vector instructions take their length (vl) and their element width and grouping (vtype) from the last vsetvli.", "",
        ["instruction", "why it is there"],
        explained.settings.map(([text, place]) => [linkButton(code(finalText(explained, place)), () => showRow(...place)), text])),
      section("Rewritten operations", "The target has no instruction for these as they stand. The steps are in the order in which the legalizer took them.",
        "The legalizer rewrote nothing.", ["operation", "steps", "where"], explained.operations.map(illegal))),
  };
}

// What a row is in the assembly, if it gets there.
function finalText(explained, [column, row]) {
  const last = explained.lineage(column, row).at(-1)[0];
  return last === undefined ? explained.columns[column].textOf(row) : explained.columns.at(-1).textOf(last).trim();
}
