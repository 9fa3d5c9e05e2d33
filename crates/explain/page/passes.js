// The function after each pass, side by side.

const ROW_HEIGHT = 19;
const CHARACTER_WIDTH = 7.3;
const MEASURED_ROWS = 500;
const MAIN_STAGES = ["source", "LLVM IR", "machine IR", "legalizer", "instruction-select", "regalloc", "assembly"];

class PassColumn {
  constructor(explained, position, moveSideways) {
    const column = explained.columns[position];
    Object.assign(this, { explained, position, column });
    const stride = Math.ceil(column.length / MEASURED_ROWS);
    const widths = column.text.flatMap((_, row) => (row % stride ? [] : this.widthOf(row))).sort((a, b) => a - b);
    const usual = widths[Math.floor(widths.length * 0.85)];
    const longest = column.text.reduce((most, text) => Math.max(most, column.texts[text].length), widths.at(-1));
    const margin = { source: 4, assembly: 22 }[column.language] ?? 0;
    const textWidth = clamp(usual + 2, 24, column.language === "assembly" ? 44 : 48);
    this.list = new RowList({
      label: column.name,
      length: column.length,
      height: ROW_HEIGHT,
      width: `${Math.min(longest, 2000) + margin + 3}ch`,
      render: (row) => this.render(row),
      choose: (row) => explained.select(position, row),
    });
    onKeys(this.list.element, {
      ArrowLeft: () => moveSideways(position, -1),
      ArrowRight: () => moveSideways(position, 1),
      v: () => this.selectNextValue(),
    });
    const foldButton = html("button", { type: "button", "aria-label": `Fold ${column.name}`, onclick: () => this.toggle() }, "fold");
    this.open = html("section", {
      class: `column ${column.language}`,
      "data-name": column.name,
      style: `width: ${Math.max(230, (textWidth + margin + 3) * CHARACTER_WIDTH)}px; --text-width: ${textWidth}ch`,
    }, html("div", { class: "heading" }, foldButton, html("h2", {}, column.name), html("p", {}, column.about)), this.list.element);
    this.folded = html("button", { type: "button", class: "fold", hidden: "", title: "Unfold", onclick: () => this.toggle() }, column.name);
    const idle = column.idle.map(({ name, about }) => html("div", { class: "fold", title: about }, `${name} changed nothing`));
    this.elements = [this.open, this.folded, ...idle];
  }

  widthOf(row) {
    const stops = this.column.textOf(row).split("\t");
    const tab = this.column.language === "assembly" ? 8 : 4;
    const start = this.column.language === "assembly" && stops[0] === "" ? 1 : 0;
    return stops.slice(start).reduce((width, stop, at) => (at ? width - (width % tab) + tab : 0) + stop.length, 0);
  }

  setFolded(isFolded) {
    [this.open.hidden, this.folded.hidden] = [isFolded, !isFolded];
    this.follow();
  }

  toggle() {
    this.setFolded(!this.open.hidden);
    (this.open.hidden ? this.folded : this.list.element).focus();
  }

  render(row) {
    const { explained, position, column } = this;
    const { selection } = explained;
    const classes = ["row", column.kindOf(row)];
    if (explained.isChanged(position, row)) classes.push("changed");
    if (selection?.linked[position].has(row)) classes.push("linked");
    const piece = ({ text, value, isAside }) => {
      if (!value) return isAside ? html("span", { class: "aside" }, text) : text;
      const isMarked = selection?.value === value && selection.language === column.language;
      return html("span", { class: isMarked ? "value marked" : "value", "data-value": value, title: text === value ? null : value }, text);
    };
    const margin = column.margin.has(row) && html("span", { class: "margin" }, column.margin.get(row));
    const content = column.language === "assembly"
      ? [html("span", { class: "text" }, column.textOf(row).replace(/^\t/, ""), " "), margin]
      : [margin, column.piecesOf(row).map(piece)];
    const onclick = ({ target }) => {
      this.list.moveTo(row);
      if (target.dataset.value) explained.selectValue(position, row, target.dataset.value);
      else explained.select(position, row);
    };
    const isSelected = selection?.column === position && selection.row === row;
    return html("div", { class: classes.join(" "), "aria-selected": isSelected, onclick }, content);
  }

  selectNextValue() {
    const row = this.list.current;
    if (row < 0) return;
    const values = [...new Set(this.column.piecesOf(row).flatMap((piece) => piece.value ?? []))];
    const next = values[(values.indexOf(this.explained.selection?.value) + 1) % values.length];
    if (next) this.explained.selectValue(this.position, row, next);
  }

  // Shows the selection. The row through which a value was chosen stays where it is.
  follow() {
    const { selection } = this.explained;
    const rows = selection?.rows[this.position] ?? [];
    this.folded.classList.toggle("linked", rows.length > 0);
    if (rows.length > 0 && selection.via?.[0] !== this.position) {
      const instructions = rows.filter((row) => this.column.kindOf(row) !== "other");
      this.list.show(instructions.length > 0 ? instructions : rows);
    }
    this.list.redraw();
  }
}

function passesView(explained) {
  const reveal = (column) => {
    const last = columns.at(-1).open;
    const covered = column.open !== last && getComputedStyle(last).position === "sticky" ? last.offsetWidth : 0;
    strip.style.scrollPaddingRight = `${covered}px`;
    column.open.scrollIntoView({ inline: "nearest", block: "nearest" });
  };
  const moveSideways = (from, step) => {
    let to = from + step;
    while (columns[to]?.open.hidden) to += step;
    if (!columns[to]) return;
    columns[to].list.element.focus({ preventScroll: true });
    if (explained.selection?.linked[to].has(columns[to].list.current)) explained.select(to, columns[to].list.current);
  };
  const columns = explained.columns.map((_, position) => new PassColumn(explained, position, moveSideways));
  for (const column of columns) column.list.element.addEventListener("focus", () => reveal(column));
  const strip = html("div", { class: "columns" }, columns.map((column) => column.elements));
  const preset = (text, isFolded) => html("button", {
    type: "button",
    onclick: () => columns.forEach((each) => each.setFolded(isFolded(each.column.name))),
  }, text);
  const focusOn = (position) => {
    columns[position].setFolded(false);
    columns[position].list.element.focus({ preventScroll: true });
  };
  const stops = columns.map(({ column }, position) => [
    html("li", {}, html("button", { type: "button", class: "link", tabindex: -1, title: column.about, onclick: () => focusOn(position) }, column.name)),
    column.idle.map(({ name }) => html("li", { class: "idle", title: "It changed nothing." }, name)),
  ]);
  const toolbar = html("div", { class: "toolbar" },
    html("p", {}, "Each column is the function after one pass. Scroll sideways, or pick a pass below; grey ones changed nothing."),
    colourKey("linked", "linked to the selection"),
    colourKey("changed", "changed by this pass"),
    html("span", {},
      preset("Main stages", (name) => !MAIN_STAGES.includes(name)), " ",
      preset("Input and output", (name) => !["source", "LLVM IR", "machine IR", "assembly"].includes(name)), " ",
      preset("All passes", () => false)));
  return {
    element: html("div", { class: "view" }, toolbar, html("ol", { class: "pipeline" }, stops), strip),
    follow: () => columns.forEach((column) => column.follow()),
    focusOn,
  };
}
