// The control-flow graph, a block to a line. Each loop is one run of blocks, so it can be boxed.

const GRAPH = { pitch: 42, box: 24, width: 110, lane: 11, lanes: 28, inset: 7, bar: 150, top: 34, spare: 8 };

// Gives each edge a lane beside the blocks, short ones innermost, and returns how many there are.
// Edges that share an end share a lane, so a large switch takes one.
function assignLanes(edges, sharedEnd) {
  const bundles = new Map();
  for (const edge of edges) {
    const key = sharedEnd(edge);
    if (!bundles.has(key)) bundles.set(key, { low: Infinity, high: 0, edges: [] });
    const bundle = bundles.get(key);
    bundle.low = Math.min(bundle.low, edge.from, edge.to);
    bundle.high = Math.max(bundle.high, edge.from, edge.to);
    bundle.edges.push(edge);
  }
  const lanes = [];
  for (const bundle of [...bundles.values()].sort((a, b) => a.high - a.low - (b.high - b.low))) {
    let lane = lanes.findIndex((taken) => taken.every(({ low, high }) => high <= bundle.low || low >= bundle.high));
    if (lane < 0) lane = lanes.length < GRAPH.lanes ? lanes.push([]) - 1 : bundle.low % GRAPH.lanes;
    lanes[lane].push(bundle);
    for (const edge of bundle.edges) edge.lane = lane + 1;
  }
  return lanes.length;
}

// Only the blocks near those in sight are elements.
class Graph {
  constructor(explained, choose, open) {
    const { blocks, column } = explained.graph;
    Object.assign(this, { blocks, choose, open, kinds: explained.columns[column].kinds, current: -1, drawn: [0, 0] });
    this.edges = blocks.flatMap((block, from) => block.successors.map((to) => ({ from, to })));
    const backLanes = assignLanes(this.edges.filter(({ from, to }) => to <= from), ({ to }) => to);
    const forwardLanes = assignLanes(this.edges.filter(({ from, to }) => to > from + 1),
      ({ from, to }) => (blocks[from].successors.length > 2 ? `from ${from}` : `to ${to}`));
    const deepest = blocks.reduce((most, block) => Math.max(most, block.depth), 0);
    this.hottest = blocks.reduce((most, block) => Math.max(most, block.frequency), 1);
    this.left = deepest * GRAPH.inset + (backLanes + 1) * GRAPH.lane + 4;
    this.facts = this.left + GRAPH.width + (forwardLanes + 2) * GRAPH.lane;
    this.width = this.facts + GRAPH.bar + 620 + deepest * GRAPH.inset;
    this.sheet = html("div", { style: `width: ${this.width + 28}px; height: ${this.topOf(blocks.length) + 8}px` });
    this.element = html("div", { class: "scroller", tabindex: 0, role: "listbox", "aria-label": "Blocks" }, this.sheet);
    this.element.addEventListener("scroll", () => this.update(), { passive: true });
    new ResizeObserver(() => this.update()).observe(this.element);
  }

  topOf(position) {
    return GRAPH.top + position * GRAPH.pitch;
  }

  middleOf(position) {
    return this.topOf(position + 0.5);
  }

  moveTo(position) {
    const { element } = this;
    this.current = position;
    element.setAttribute("aria-activedescendant", position < 0 ? "" : `block-${position}`);
    if (position >= 0) {
      const highest = this.topOf(position + 2) - element.clientHeight;
      element.scrollTop = clamp(element.scrollTop, highest, this.topOf(position - 1));
    }
    this.drawn = [0, 0];
    this.update();
  }

  update() {
    const { scrollTop, clientHeight } = this.element;
    const positionAt = (y) => clamp(Math.floor((y - GRAPH.top) / GRAPH.pitch), 0, this.blocks.length);
    const inSight = [positionAt(scrollTop), positionAt(scrollTop + clientHeight + GRAPH.pitch)];
    if (inSight[0] >= this.drawn[0] && inSight[1] <= this.drawn[1]) return;
    const [first, end] = (this.drawn = [Math.max(0, inSight[0] - GRAPH.spare), Math.min(this.blocks.length, inSight[1] + GRAPH.spare)]);
    const [y, height] = [this.topOf(first - 1), (end - first + 1) * GRAPH.pitch];
    this.sheet.replaceChildren(svg("svg", {
      class: "graph", role: "none", width: this.width, height, viewBox: `0 ${y} ${this.width} ${height}`, style: `top: ${y}px`,
    },
    first === 0 && svg("text", { class: "faint", x: this.facts, y: GRAPH.top / 2 }, "runs for each call"),
    this.blocks.slice(0, end).map((block, position) => block.loop?.end > first && this.loopBox(block, position)),
    this.edgePaths(first, end),
    this.blocks.slice(first, end).map((block, offset) => this.node(block, first + offset))));
  }

  loopBox({ loop, depth }, position) {
    const [x, gap] = [(depth - 1) * GRAPH.inset + 1, Math.min(depth, 3) * 2];
    const y = this.topOf(position) + gap;
    return [
      svg("rect", { class: "loop", x, y, width: this.width - 2 * x, height: this.topOf(loop.end) - gap - y, rx: 6 }),
      svg("text", { class: "faint", x: this.facts + GRAPH.bar + 380, y: this.middleOf(position) },
        `loop of about ${rounded(loop.trips)} iterations`),
    ];
  }

  // Cut to the blocks that are drawn, many edges become the same line.
  edgePaths(first, end) {
    const { box, width, lane } = GRAPH;
    const paths = { edge: new Set(), "edge back": new Set(), "edge marked": new Set() };
    const yOf = (position) => this.middleOf(clamp(position, first - 2, end + 1));
    for (const { from, to, lane: own } of this.edges) {
      if (Math.max(from, to) < first || Math.min(from, to) >= end) continue;
      const [side, out] = to > from ? [this.left + width, 1] : [this.left, -1];
      const path = to === from + 1
        ? `M${this.left + width / 2},${yOf(from) + box / 2}V${yOf(to) - box / 2}m-4,-6l4,6l4,-6`
        : `M${side},${yOf(from) + 5}h${out * lane * (own + 0.5)}V${yOf(to) - 5}H${side}m${6 * out},-4l${-6 * out},4l${6 * out},4`;
      paths[[from, to].includes(this.current) ? "edge marked" : to > from ? "edge" : "edge back"].add(path);
    }
    return Object.entries(paths).map(([name, all]) => svg("path", { class: name, d: [...all].join("") }));
  }

  node({ id, row, size, frequency, cold }, position) {
    const [{ box, width, bar }, { left, facts }, y] = [GRAPH, this, this.middleOf(position)];
    const kinds = this.kinds.slice(row + 1, row + 1 + size);
    const traffic = [["s", "spill"], ["r", "reload"]].map(([kind, noun]) => [kinds.split(kind).length - 1, noun]);
    // The first click replaces the element, so the second is told by its count.
    const onclick = ({ detail }) => (detail > 1 ? this.open(position) : this.choose(position));
    return svg("g", { class: "block", id: `block-${position}`, role: "option", "aria-selected": position === this.current, onclick },
      svg("rect", { class: "box", x: left, y: y - box / 2, width, height: box, rx: 4 }),
      svg("text", { x: left + width / 2, y, "text-anchor": "middle" }, `bb.${id}`),
      svg("rect", { class: "frequency", x: facts, y: y - 8, width: Math.max(1, (bar * frequency) / this.hottest), height: 16 }),
      svg("text", { x: facts + 4, y }, `${rounded(frequency)}×${cold ? " cold" : ""}`),
      svg("text", { class: "faint", x: facts + bar + 16, y }, counted(size, "instruction")),
      svg("text", { class: "warning", x: facts + bar + 170, y },
        traffic.filter(([count]) => count > 0).map((pair) => counted(...pair)).join(", ")));
  }
}

function graphView(explained, showRow) {
  if (!explained.graph) return notAllocated();
  const { column, blocks } = explained.graph;
  const rowOf = (position) => blocks[clamp(position, 0, blocks.length - 1)].row;
  const graph = new Graph(explained, (position) => explained.select(column, rowOf(position)), (position) => showRow(column, rowOf(position)));
  onKeys(graph.element, {
    ArrowDown: () => graph.choose(graph.current + 1),
    ArrowUp: () => graph.choose(graph.current - 1),
    Enter: () => graph.open(graph.current),
  });
  const toolbar = html("div", { class: "toolbar" },
    html("p", {}, "The blocks after register allocation. Shaded boxes are loops, and blue edges lead back. " +
      "The frequencies are the compiler's estimates. Double-click a block, or press Enter, to see its code."));
  return {
    element: html("div", { class: "view" }, toolbar, graph.element),
    follow() {
      const row = explained.selection?.rows[column][0];
      graph.moveTo(blocks.findIndex((block) => row >= block.row && row <= block.row + block.size));
    },
  };
}

function notAllocated() {
  return { element: html("div", { class: "view prose" }, html("p", {}, "The input's registers were already allocated.")) };
}
