// One function's columns, and the selection that all views share.

const KINDS = { i: "instruction", l: "label", o: "other", s: "spill", r: "reload", c: "copy" };

// Strings and symbols come first, so that nothing inside one is taken for a value.
const TOKENS = {
  ir: /%(?:"[^"]*"|[-\w.$]+)|"[^"]*"|@[-\w.$]+|(?:, ![\w.]+ ![\w{}]+)+$|;.*/g,
  machine: /"[^"]*"|[@&][-\w.$]+|%\d+|\$\w+| :: \(.*/g,
};

class Column {
  constructor(data, texts) {
    Object.assign(this, data);
    this.texts = texts;
    this.length = data.text.length;
    for (const field of ["notes", "fate", "values", "margin"]) this[field] = new Map(data[field]);
  }

  textOf(row) {
    return this.texts[this.text[row]];
  }

  kindOf(row) {
    return KINDS[this.kinds[row]];
  }

  originsOf(row) {
    const from = this.from[row];
    return typeof from === "number" ? [from] : from;
  }

  said(field, row) {
    return (this[field].get(row) ?? []).map((text) => this.texts[text]);
  }

  // The row's text in pieces. A piece with a `value` names it, or is the register that holds it.
  piecesOf(row) {
    const text = this.textOf(row);
    const held = this.values.get(row) ?? [];
    const pieces = [];
    let done = 0;
    let registers = 0;
    for (const { 0: token, index } of TOKENS[this.language] ? text.matchAll(TOKENS[this.language]) : []) {
      const piece = { text: token };
      if (token[0] === "%") piece.value = token;
      else if (token[0] === "$" && token !== "$noreg" && held[registers++] >= 0) piece.value = `%${held[registers - 1]}`;
      else if (" ,;".includes(token[0])) piece.isAside = true;
      else continue;
      pieces.push({ text: text.slice(done, index) }, piece);
      done = index + token.length;
    }
    return [...pieces, { text: text.slice(done) }];
  }

  // The row that defines a value, or -1.
  definitionOf(value) {
    const defines = this.language === "ir"
      ? (text) => text.startsWith(`${value} =`)
      : (text) => text.includes(`${value}:`);
    return this.text.findIndex((text) => defines(this.texts[text]));
  }
}

class Explained {
  constructor(data) {
    Object.assign(this, data);
    this.columns = data.columns.map((column) => new Column(column, data.texts));
    this.heirs = [];
    this.listeners = [];
    this.selection = null;
  }

  // For each row of a column, those of the next that came from it.
  heirsIn(column) {
    if (!this.heirs[column]) {
      const next = this.columns[column + 1];
      const heirs = (this.heirs[column] = []);
      for (let row = 0; row < next.length; row++) {
        for (const origin of next.originsOf(row)) (heirs[origin] ??= []).push(row);
      }
    }
    return this.heirs[column];
  }

  // For each column, the rows that a row came from or became.
  lineage(column, row) {
    const rows = this.columns.map(() => []);
    const sorted = (list) => [...new Set(list)].sort((a, b) => a - b);
    rows[column] = [row];
    for (let at = column; at > 0; at--) {
      rows[at - 1] = sorted(rows[at].flatMap((each) => this.columns[at].originsOf(each)));
    }
    for (let at = column; at + 1 < rows.length; at++) {
      rows[at + 1] = sorted(rows[at].flatMap((each) => this.heirsIn(at)[each] ?? []));
    }
    return rows;
  }

  isChanged(column, row) {
    const [before, own] = [this.columns[column - 1], this.columns[column]];
    if (own.language !== "machine" || before?.language !== "machine" || own.kindOf(row) === "other") return false;
    return !own.originsOf(row).some((origin) => before.text[origin] === own.text[row]);
  }

  // `more` may have the `value` that is meant, and the `family` of live ranges.
  select(column, row, more = {}) {
    const rows = this.lineage(column, row);
    this.announce({ column, row, rows, linked: rows.map((list) => new Set(list)), ...more });
  }

  // Selects the definition of a value that a row names. Allocated code defines none by name.
  selectValue(column, row, value, more = {}) {
    const { language } = this.columns[column];
    for (let at = column; this.columns[at]?.language === language; at--) {
      const definition = this.columns[at].definitionOf(value);
      if (definition >= 0) return this.select(at, definition, { value, language, via: [column, row], ...more });
    }
    this.select(column, row, { value, language, ...more });
  }

  announce(selection) {
    this.selection = selection;
    for (const listener of this.listeners) listener();
  }
}
