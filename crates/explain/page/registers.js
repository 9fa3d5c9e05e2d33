// The view of register allocation: the chart, and beside it the allocator's decisions in order.

const EPISODE_HEIGHT = 38;

// The family of live ranges that holds the selected value, if one is selected.
function familyOf(chart, { value, language }) {
  if (language !== "machine") return undefined;
  return chart?.bars.find(({ stretches }) => stretches.some((stretch) => `%${stretch[2]}` === value))?.family;
}

function registersView(explained) {
  const data = explained.chart;
  if (!data) return notAllocated();
  const chart = new Chart(data);
  const rowAt = (tick) => data.rows[clamp(Math.floor(tick / data.ticks), 0, data.rows.length - 1)];
  const choose = (value, tick, more) => {
    if (value === null) explained.select(data.column, rowAt(tick), { tick, ...more });
    else explained.selectValue(data.column, rowAt(tick), `%${value}`, { tick, via: null, ...more });
  };

  let current = null;
  const chooseStretch = (stretch, tick = stretch?.start) => {
    if (!stretch) return;
    current = stretch;
    choose(stretch.value, tick, { family: stretch.bar.family, lane: stretch.lane });
  };
  const sideways = (step) => {
    if (!current) return vertically(1);
    const { stretches } = chart.lanes[current.lane];
    chooseStretch(stretches[stretches.indexOf(current) + step]);
  };
  const vertically = (step) => {
    let lane = current ? current.lane + step : 0;
    while (chart.lanes[lane]?.stretches.length === 0) lane += step;
    const stretches = chart.lanes[lane]?.stretches ?? [];
    chooseStretch(stretches.find(({ end }) => end > (current?.start ?? 0)) ?? stretches.at(-1));
  };
  onKeys(chart.element, {
    ArrowLeft: () => sideways(-1),
    ArrowRight: () => sideways(1),
    ArrowUp: () => vertically(-1),
    ArrowDown: () => vertically(1),
    "+": () => chart.zoomBy(2),
    "=": () => chart.zoomBy(2),
    "-": () => chart.zoomBy(0.5),
  });
  chart.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const [stretch, tick] = [chart.stretchAt(offsetX, offsetY), chart.tickAt(offsetX)];
    if (stretch) chooseStretch(stretch, tick);
    else if (offsetX > CHART.gutter) choose(null, tick);
  });
  chart.canvas.addEventListener("mousemove", ({ offsetX, offsetY }) => {
    const stretch = chart.stretchAt(offsetX, offsetY);
    const home = stretch?.bar.register ? `in $${stretch.bar.register}` : stretch?.bar.recomputed ? "recomputed when needed" : "on the stack";
    const held = stretch ? `${stretch.value === null ? "a value" : `%${stretch.value}`} ${home}, at\n` : "";
    chart.canvas.title = held + explained.columns[data.column].textOf(rowAt(chart.tickAt(offsetX)));
  });
  chart.element.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    chart.zoomBy(event.deltaY < 0 ? 1.4 : 1 / 1.4, event.offsetX);
  }, { passive: false });

  const chooseEpisode = (episode) => {
    const { value, tick, family, lanes } = data.episodes[episode];
    choose(value, tick, { family, episode, lane: lanes[0] });
  };
  const episodes = new RowList({
    label: "The allocator's decisions",
    length: data.episodes.length,
    height: EPISODE_HEIGHT,
    choose: chooseEpisode,
    render(position) {
      const { kind, text, family } = data.episodes[position];
      return html("div", {
        class: `row ${kind}${family === chart.family ? " linked" : ""}`,
        title: text,
        "aria-selected": explained.selection?.episode === position,
        onclick() {
          episodes.moveTo(position);
          chooseEpisode(position);
        },
      }, `${position + 1}. ${text}`);
    },
  });
  const side = data.episodes.length > 0 && html("div", { class: "episodes" },
    html("h2", {}, `${counted(data.episodes.length, "decision")}, in order`), episodes.element);

  const marker = (kind, text) => html("span", { class: "key" }, html("b", {}, MARKERS[kind]), text);
  const zoom = (text, label, factor) => html("button", { type: "button", "aria-label": label, onclick: () => chart.zoomBy(factor) }, text);
  const toolbar = html("div", { class: "toolbar" },
    html("p", {}, "The instructions run from left to right. At the top is how many registers of each set the live values want (the dashed line is the limit), " +
      "and below it which value each register holds." + (data.traced ? "" : " The fast allocator keeps no live ranges, so these are read from its code.")),
    colourKey("whole", data.traced ? "whole live range" : "value"),
    data.traced && [colourKey("piece", "piece of a split one"), colourKey("stack", "in no register")],
    marker("spill", "spill"), marker("reload", "reload"), data.traced && marker("eviction", "eviction"),
    html("span", {}, zoom("−", "Zoom out", 0.5), " ", zoom("+", "Zoom in", 2), " ", zoom("Fit", "Fit the whole function", 0)));
  return {
    element: html("div", { class: "view" }, toolbar, html("div", { class: "halves" }, chart.element, side)),
    follow() {
      const { selection } = explained;
      const position = data.rows.indexOf(selection?.rows[data.column].at(-1));
      chart.family = selection && (selection.family ?? familyOf(data, selection));
      chart.tick = selection?.tick ?? (position < 0 ? null : (position + 0.5) * data.ticks);
      if (chart.zoom === 0) chart.zoomBy(1);
      if (chart.tick !== null) chart.reveal(chart.tick, selection.lane);
      chart.draw();
      episodes.redraw();
    },
  };
}
