// Draws live ranges on register units, under the pressure of each set. Only what is in sight is drawn.

const CHART = { gutter: 104, strip: 22, plot: 62, leastPlot: 28, lane: 17, legibleZoom: 0.4, mostZoom: 24 };
const CHART_COLOURS = ["paper", "panel", "line", "ink", "faint", "warning", "loop", "whole", "piece", "stack", "chosen", "linked"];
const MARKERS = { spill: "▼", reload: "▲", eviction: "✕" };

class Chart {
  constructor(data) {
    this.data = data;
    this.length = data.rows.length * data.ticks;
    this.lanes = data.lanes.map((name) => ({ name, stretches: [] }));
    this.placeBars();
    this.zoom = 0;
    const evictions = data.episodes.flatMap(({ kind, tick, lanes }) => lanes.slice(0, 1).map((lane) => ({ kind, tick, lane })));
    this.markers = [...data.accesses, ...evictions].filter(({ lane }) => lane !== null);
    this.family = this.tick = null;
    this.canvas = html("canvas");
    this.sheet = html("div", {}, this.canvas);
    this.element = html("div", { class: "scroller chart", tabindex: 0, role: "application", "aria-label": "Live ranges" }, this.sheet);
    this.element.addEventListener("scroll", () => this.draw(), { passive: true });
    new ResizeObserver(() => this.zoomBy(1)).observe(this.element);
  }

  // What is in no register goes into as few further lanes as will hold it.
  placeBars() {
    const ends = [];
    const bars = [...this.data.bars].sort((a, b) => a.stretches[0][0] - b.stretches[0][0]);
    for (const bar of bars) {
      let { lanes } = bar;
      if (!bar.register) {
        let free = ends.findIndex((end) => end <= bar.stretches[0][0]);
        if (free < 0) free = ends.length;
        if (free === ends.length) this.lanes.push({ name: "no register", stretches: [] });
        ends[free] = bar.stretches.at(-1)[1];
        lanes = [this.data.lanes.length + free];
      }
      for (const [start, end, value] of bar.stretches) {
        for (const lane of lanes) this.lanes[lane].stretches.push({ start, end, value, bar, lane });
      }
    }
    for (const { stretches } of this.lanes) stretches.sort((a, b) => a.start - b.start);
  }

  // The zoom is in pixels for a tick. It starts where the whole function fits, if that is legible.
  zoomBy(factor, anchor = (this.element.clientWidth + CHART.gutter) / 2) {
    const { element } = this;
    if (element.clientWidth === 0) return;
    // The plots stay in sight while the lanes scroll, so they may take only a part of the height.
    const plots = this.data.pressure.length;
    this.plot = Math.floor(clamp((0.4 * element.clientHeight) / Math.max(1, plots), CHART.leastPlot, CHART.plot));
    this.top = CHART.strip + this.plot * plots + 6;
    const tick = this.zoom ? this.tickAt(anchor) : 0;
    const least = (element.clientWidth - CHART.gutter - 8) / this.length;
    if (this.zoom === 0 && least < CHART.legibleZoom) [this.zoom, this.isZoomed] = [CHART.legibleZoom, true];
    this.isZoomed = factor === 1 ? this.isZoomed : this.zoom * factor > least;
    this.zoom = this.isZoomed ? clamp(this.zoom * factor, least, Math.max(least, CHART.mostZoom)) : least;
    this.sheet.style.width = `${CHART.gutter + this.length * this.zoom + 4}px`;
    this.sheet.style.height = `${this.top + this.lanes.length * CHART.lane + 6}px`;
    element.scrollLeft = tick * this.zoom + CHART.gutter - anchor;
    this.draw();
  }

  xOf(tick) {
    return CHART.gutter + tick * this.zoom - this.element.scrollLeft;
  }

  yOf(lane) {
    return this.top + lane * CHART.lane - this.element.scrollTop;
  }

  tickAt(x) {
    return (x - CHART.gutter + this.element.scrollLeft) / this.zoom;
  }

  laneAt(y) {
    return y < this.top ? -1 : Math.floor((y - this.top + this.element.scrollTop) / CHART.lane);
  }

  stretchAt(x, y) {
    const [tick, slack] = [this.tickAt(x), 2 / this.zoom];
    const near = this.lanes[this.laneAt(y)]?.stretches.filter(({ start, end }) => start - slack <= tick && tick <= end + slack);
    return near?.find(({ start, end }) => start <= tick && tick <= end) ?? near?.[0];
  }

  reveal(tick, lane) {
    const { element } = this;
    const [x, y] = [this.xOf(tick), this.yOf(lane)];
    if (x < CHART.gutter || x > element.clientWidth - 20) element.scrollLeft += x - element.clientWidth / 3;
    if (y < this.top || y > element.clientHeight - CHART.lane) element.scrollTop += y - (this.top + element.clientHeight) / 2;
  }

  draw() {
    const { canvas, element } = this;
    const [width, height] = [element.clientWidth, Math.min(element.clientHeight, this.sheet.offsetHeight)];
    if (width === 0 || this.zoom === 0) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    // Only an element can say what a colour of the style sheet comes to in the present theme.
    const colour = (name) => {
      canvas.style.color = `var(--${name})`;
      return [name, getComputedStyle(canvas).color];
    };
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${getComputedStyle(canvas).getPropertyValue("--code")}`;
    context.textBaseline = "middle";
    const colours = Object.fromEntries(CHART_COLOURS.map(colour));
    const [left, scale] = [this.xOf(0), this.zoom];
    const pen = {
      width,
      height,
      first: this.tickAt(CHART.gutter),
      last: this.tickAt(width),
      x: (tick) => Math.max(CHART.gutter, left + tick * scale),
      box(name, ...bounds) {
        context.fillStyle = colours[name];
        context.fillRect(...bounds);
      },
      text(name, text, x, y, align = "left") {
        Object.assign(context, { fillStyle: colours[name], textAlign: align });
        context.fillText(text, x, y);
      },
    };
    this.drawBlocks(pen, this.top, height);
    this.drawLanes(pen);
    pen.box("paper", 0, 0, width, this.top);
    this.drawBlocks(pen, 0, this.top);
    this.data.pressure.forEach((curve, position) => this.drawPressure(pen, curve, CHART.strip + position * this.plot));
    if (this.tick !== null && this.tick >= pen.first) pen.box("ink", pen.x(this.tick), CHART.strip, 1, height);
  }

  drawBlocks(pen, top, bottom) {
    for (const { id, span: [start, end], depth } of this.data.blocks) {
      if (end < pen.first || start > pen.last) continue;
      const [x, width] = [pen.x(start), pen.x(end) - pen.x(start)];
      for (let level = 0; level < Math.min(depth, 3); level++) pen.box("loop", x, top, width, bottom - top);
      if (width > 5) pen.box("line", x, top, 1, bottom - top);
      const name = [`bb.${id}${depth ? ", in a loop" : ""}`, `bb.${id}`].find((text) => text.length * 7 + 6 < width);
      if (top === 0 && name) pen.text("ink", name, x + 4, CHART.strip / 2);
    }
  }

  drawLanes(pen) {
    const firstY = this.yOf(0);
    const yOf = (lane) => firstY + lane * CHART.lane;
    this.lanes.forEach(({ name, stretches }, lane) => {
      const y = yOf(lane);
      if (y < this.top - CHART.lane || y > pen.height) return;
      pen.text(lane < this.data.lanes.length ? "ink" : "faint", name, CHART.gutter - 8, y + CHART.lane / 2, "right");
      if (lane === this.data.lanes.length) pen.box("faint", 0, y, pen.width, 1);
      let labelled = null;
      for (const { start, end, value, bar } of stretches) {
        if (end < pen.first || start > pen.last) continue;
        const [x, width] = [pen.x(start), pen.x(end) - pen.x(start)];
        const plain = !bar.register ? "stack" : bar.piece ? "piece" : "whole";
        pen.box(bar.family === this.family ? "chosen" : plain, x, y + 2, Math.max(0.7, width - (width > 4 ? 1 : 0)), CHART.lane - 3);
        const label = `%${value}${bar.recomputed && !bar.register && width > 150 ? " recomputed" : ""}`;
        if (value === null || label.length * 6.7 + 12 > width || (labelled?.value === value && x - labelled.x < 200)) continue;
        pen.text("ink", label, x + 10, y + CHART.lane / 2 + 1);
        labelled = { value, x };
      }
    });
    for (const { kind, tick, lane } of this.markers) {
      if (tick < pen.first || tick > pen.last) continue;
      pen.text("warning", MARKERS[kind], pen.x(tick), yOf(lane) + CHART.lane / 2, "center");
    }
  }

  drawPressure(pen, { name, registers, limit, peak, levels }, top) {
    const [bottom, unit] = [top + this.plot - 2, (this.plot - 6) / Math.max(limit, peak)];
    const { ticks } = this.data;
    // Where a pixel has several instructions, it shows the highest.
    const stride = Math.ceil(1 / (this.zoom * ticks));
    for (let at = Math.max(0, Math.floor(pen.first / ticks)); at < Math.min(levels.length, pen.last / ticks); at += stride) {
      const level = Math.max(...levels.slice(at, at + stride));
      const x = Math.round(pen.x(at * ticks));
      const width = Math.round(pen.x(Math.min(levels.length, at + stride) * ticks)) - x;
      if (level > limit) pen.box("warning", x, bottom - level * unit, width, (level - limit) * unit);
      pen.box("stack", x, bottom - Math.min(level, limit) * unit, width, Math.min(level, limit) * unit);
    }
    for (let x = CHART.gutter; x < pen.width; x += 8) pen.box("warning", x, bottom - limit * unit, 4, 1);
    pen.box("line", 0, bottom, pen.width, 1);
    const labels = [["ink", name], [peak > limit ? "warning" : "faint", `peak ${peak} of ${limit}`], ["faint", registers ?? ""]];
    labels.slice(0, this.plot / 13).forEach(([colour, text], line) => pen.text(colour, text, CHART.gutter - 6, top + 7 + 13 * line, "right"));
  }
}
