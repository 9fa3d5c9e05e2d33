// The panel that tells the history of the selection, from the input to the assembly.

const STORY_LINES = 4;
const STORY_NOTES = 6;

function storyHint() {
  const key = (...names) => names.map((name) => [html("kbd", {}, name), " "]);
  return html("p", {},
    html("b", {}, "Click an instruction or a value"), " to see where it came from and what it became. ",
    html("span", { class: "faint" }, "Keys: ", key("↑", "↓"), "instruction, ", key("←", "→"), "pass, ",
      key("v"), "next value, ", key("Esc"), "clear, ", key("1"), "to ", key("6"), "views."));
}

// One line for each pass that changed the selection or said something about it.
function storyStages(explained, showRow) {
  const { rows } = explained.selection;
  return explained.columns.flatMap((column, at) => {
    const before = explained.columns[at - 1];
    const fates = (rows[at - 1] ?? []).flatMap((row) => {
      const opcode = rows[at - 1].length > 1 && before.textOf(row).match(/\bG_\w+|(?<== )\w+/)?.[0];
      return before.said("fate", row).map((text) => (opcode && !text.startsWith("G_") ? `${opcode}: ${text}` : text));
    });
    const notes = [...new Set([...fates, ...rows[at].flatMap((row) => column.said("notes", row))])];
    const isSame = column.language === "machine" && before?.language === "machine"
      && !rows[at].some((row) => explained.isChanged(at, row));
    const isMinor = isSame || column.name === "regbankselect";
    if (notes.length === 0 && (rows[at].length === 0 || (isMinor && at !== explained.selection.column))) return [];
    const name = rows[at].length > 0 ? linkButton(column.name, () => showRow(at, rows[at][0])) : column.name;
    return html("tr", {},
      html("th", { scope: "row" }, name),
      html("td", {}, someOf(rows[at], STORY_LINES, (row) => html("code", {}, column.textOf(row).trim()))),
      html("td", {}, someOf(notes, STORY_NOTES, (text) => html("div", {}, text))));
  });
}

function tellStory(panel, explained, showRow) {
  const selection = explained?.selection;
  panel.classList.toggle("empty", !selection);
  if (!selection) return panel.replaceChildren(storyHint());
  const { chart } = explained;
  const family = selection.family ?? familyOf(chart, selection);
  const episodes = chart?.episodes.filter((episode) => episode.family === family) ?? [];
  const subject = selection.value ?? explained.columns[selection.column].textOf(selection.row).trim().slice(0, 120);
  const stages = storyStages(explained, showRow);
  if (episodes.length > 0) {
    stages.unshift(html("tr", {}, html("th", { scope: "row" }, "allocator"),
      html("td", { colspan: 2 }, someOf(episodes, STORY_NOTES, ({ text }) => html("div", {}, text)))));
  }
  panel.replaceChildren(html("h2", {}, "The history of ", html("code", {}, subject)), html("table", {}, stages));
  panel.scrollTop = 0;
}
