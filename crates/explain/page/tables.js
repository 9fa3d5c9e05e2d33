// The two tables of figures: the allocators on one function, and the functions of the module.

const LISTED_FUNCTIONS = 300;
const ALLOCATORS = {
  fast: "One sweep through the blocks.",
  basic: "Whole live ranges, the most used first.",
  greedy: "The longest first, with eviction and splitting.",
  pbqp: "All live ranges as one problem of least cost.",
};
const FIGURES = {
  spills: ["spills", "Stores of a register to the stack"],
  reloads: ["reloads", "Loads from the stack, also those folded into another instruction"],
  traffic: ["executed", "Spills and reloads that one call executes, by the estimated frequencies"],
  copies: ["copies", "Moves between registers"],
  splits: ["splits", "Live ranges that were cut into pieces"],
  evictions: ["evictions", "Live ranges that lost their register to another"],
  scalarized: ["scalarized", "Vector operations that are done one lane at a time"],
  instructions: ["input size", "Instructions in the input"],
  bytes: ["bytes", "The size of the finished code"],
  time: ["time (ms)", "Compile time"],
};

function figureCell(entry, field, isBest = false) {
  const value = entry[field];
  const formats = { time: () => value.toFixed(3), traffic: () => rounded(value) };
  const text = value === null || value === undefined ? "?" : formats[field]?.() ?? value.toLocaleString("en");
  return html("td", { class: isBest ? "number best" : "number" }, text);
}

function allocatorsView({ trials }) {
  if (trials.length === 0) return notAllocated();
  const fields = ["spills", "reloads", "traffic", "copies", "bytes", "time", "splits", "evictions"];
  const isBest = (trial, field) => {
    const all = trials.filter((each) => !each.failed).map((each) => each[field]);
    return fields.indexOf(field) < 6 && trial[field] === Math.min(...all) && trial[field] < Math.max(...all);
  };
  const remark = ({ name, failed, handedOn }) =>
    failed ? "It cannot compile this function." : handedOn ? "It handed this function to another allocator." : ALLOCATORS[name];
  return {
    element: html("div", { class: "view prose" },
      html("h2", {}, "The four allocators on this function"),
      html("p", { class: "faint" }, "Each got a copy of the same selected code, which was then finished. The least of each figure is green. " +
        "“Executed” estimates the spills and reloads that one call runs, and the time is that of allocation alone. " +
        "Pass -regalloc=NAME to see another's work in the other views."),
      html("table", {},
        html("tr", {}, html("th", {}, "allocator"),
          fields.map((field) => html("th", { class: "number", title: FIGURES[field][1] }, FIGURES[field][0])), html("th")),
        trials.map((trial) => html("tr", {},
          html("th", { scope: "row" }, trial.name, trial.used && " (shown)"),
          fields.map((field) => figureCell(trial, field, isBest(trial, field))),
          html("td", { class: "faint" }, remark(trial)))))),
  };
}

function functionsView(module, isExplained, open) {
  const fields = ["spills", "reloads", "traffic", "copies", "scalarized", "instructions", "bytes", "time"];
  const all = module.functions.map((entry, number) => ({ ...entry, number }));
  const [body, rest] = [html("tbody"), html("p")];
  const filter = html("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter by name", oninput: () => list() });
  const list = (most = LISTED_FUNCTIONS) => {
    const matches = all.filter(({ name }) => name.toLowerCase().includes(filter.value.toLowerCase()));
    const row = (entry) => {
      const name = html("code", {}, entry.name || "(unnamed)");
      return html("tr", {}, fields.map((field) => figureCell(entry, field)),
        html("td", { class: "name" }, isExplained(entry.number) ? linkButton(name, () => open(entry.number)) : name));
    };
    body.replaceChildren();
    fill(body, {}, matches.slice(0, most).map(row));
    rest.replaceChildren(matches.length > most ? linkButton(`Show all ${matches.length}`, () => list(Infinity)) : "");
  };
  const sortBy = (field) => {
    const byName = (a, b) => (a.name < b.name ? -1 : Number(a.name > b.name));
    all.sort(field === "name" ? byName : (a, b) => b[field] - a[field] || b.bytes - a.bytes);
    for (const heading of headings.values()) heading.removeAttribute("aria-sort");
    headings.get(field).setAttribute("aria-sort", field === "name" ? "ascending" : "descending");
    list();
  };
  const headings = new Map([...fields, "name"].map((field) => {
    const [text, title] = FIGURES[field] ?? ["function"];
    return [field, html("th", { class: field === "name" ? null : "number", title }, linkButton(text, () => sortBy(field)))];
  }));
  sortBy("spills");
  const explained = all.filter(({ number }) => isExplained(number)).length;
  return {
    element: html("div", { class: "view prose" },
      html("h2", {}, counted(all.length, "function")),
      html("p", { class: "faint" }, "Click a heading to sort, and a function to see it. ",
        explained < all.length && `This page has ${explained} of them in full; pass -function=NAME for any other.`),
      html("p", {}, filter),
      html("table", {}, html("thead", {}, html("tr", {}, [...headings.values()])), body), rest),
  };
}
