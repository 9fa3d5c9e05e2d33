// A list of any length, of which only the rows in sight are elements.

const SPARE_ROWS = 12;
let listCount = 0;

class RowList {
  // `render` makes a row's element, and `choose` is told of the row that the keys move to.
  constructor({ label, length, height, width, render, choose }) {
    Object.assign(this, { length, height, render, shown: new Map(), current: -1, id: `list-${listCount++}` });
    this.sheet = html("div", { style: `height: ${length * height}px; width: ${width ?? "100%"}` });
    this.element = html("div", { class: "list", role: "listbox", tabindex: 0, "aria-label": label }, this.sheet);
    this.element.addEventListener("scroll", () => this.update(), { passive: true });
    new ResizeObserver(() => this.update()).observe(this.element);
    // A list that is scrolled out of sight sideways has no elements at all.
    new IntersectionObserver((entries) => {
      this.isExposed = entries.at(-1).isIntersecting;
      this.update();
    }).observe(this.element);
    const page = () => Math.floor(this.element.clientHeight / height);
    const go = (row) => {
      if (length === 0) return;
      this.moveTo(clamp(row, 0, length - 1));
      choose(this.current);
    };
    onKeys(this.element, {
      ArrowDown: () => go(this.current + 1),
      ArrowUp: () => go(this.current - 1),
      PageDown: () => go(this.current + page()),
      PageUp: () => go(this.current - page()),
      Home: () => go(0),
      End: () => go(length - 1),
      Enter: () => go(this.current),
    });
  }

  update() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / this.height) - SPARE_ROWS);
    const end = this.isExposed ? Math.min(this.length, Math.ceil((scrollTop + clientHeight) / this.height) + SPARE_ROWS) : 0;
    for (const [row, element] of this.shown) {
      if (row >= first && row < end) continue;
      element.remove();
      this.shown.delete(row);
    }
    let next = null;
    for (let row = end - 1; row >= first; row--) {
      if (!this.shown.has(row)) {
        const place = { id: `${this.id}-${row}`, role: "option", "aria-posinset": row + 1, "aria-setsize": this.length };
        const element = fill(this.render(row), { ...place, style: `top: ${row * this.height}px` }, []);
        this.shown.set(row, this.sheet.insertBefore(element, next));
      }
      next = this.shown.get(row);
    }
  }

  redraw() {
    this.sheet.replaceChildren();
    this.shown.clear();
    this.update();
  }

  isInSight(row) {
    const { scrollTop, clientHeight } = this.element;
    return row * this.height >= scrollTop && (row + 1) * this.height <= scrollTop + clientHeight;
  }

  // Shows as many of `rows` as fit, without moving if they are all in sight.
  show(rows) {
    const { element, height } = this;
    const fitting = rows.filter((row) => (row - rows[0] + 3) * height < element.clientHeight);
    if (fitting.length > 1 && !fitting.every((row) => this.isInSight(row))) {
      element.scrollTop = ((rows[0] + fitting.at(-1) + 1) * height - element.clientHeight) / 2;
    }
    this.moveTo(rows.find((row) => this.isInSight(row)) ?? rows[0]);
  }

  // A row that is just out of sight comes in at the edge, and any other a third of the way down.
  moveTo(row) {
    const { element, height } = this;
    this.current = row;
    element.setAttribute("aria-activedescendant", `${this.id}-${row}`);
    if (this.isInSight(row)) return;
    if (this.isInSight(row - 1)) element.scrollTop = (row + 1) * height - element.clientHeight;
    else if (this.isInSight(row + 1)) element.scrollTop = row * height;
    else element.scrollTop = row * height - element.clientHeight / 3;
  }
}
