// Ties the views together. The address's fragment holds the function and the view, so that the
// browser's history works.

const byId = (id) => document.getElementById(id);
const MODULE = JSON.parse(byId("module").textContent);
const VIEWS = {
  passes: ["Passes", passesView],
  decisions: ["Types and vectors", (explained) => decisionsView(explained, showRow)],
  graph: ["Control flow", (explained) => graphView(explained, showRow)],
  registers: ["Registers", registersView],
  allocators: ["Allocators", allocatorsView],
  functions: ["Functions", () => (functionList ??= functionsView(MODULE, isExplained, (number) => go(number, "passes")))],
};

const isExplained = (number) => byId(`function-${number}`) !== null;
// It keeps its order and its filter from one function to the next.
let functionList = null;
const page = { number: null, explained: null, name: null, views: new Map() };

function go(number, name) {
  show(number, name);
  location.hash = `${number ?? ""}/${page.name}`;
}

function showRow(column, row) {
  go(page.number, "passes");
  page.explained.select(column, row);
  page.views.get("passes").focusOn(column);
}

function follow() {
  tellStory(byId("story"), page.explained, showRow);
  page.views.get(page.name)?.follow?.();
}

function load(number) {
  const entry = MODULE.functions[number];
  const explained = entry ? new Explained(JSON.parse(byId(`function-${number}`).textContent)) : null;
  Object.assign(page, { number, explained, views: new Map() });
  explained?.listeners.push(follow);
  byId("view").replaceChildren();
  byId("name").textContent = entry ? entry.name || "(unnamed)" : MODULE.input;
  document.title = `${byId("name").textContent} · lanewright explain`;
  const size = entry?.bytes ? counted(entry.bytes, "byte") : "";
  byId("facts").textContent = [MODULE.input, MODULE.triple, MODULE.flags, size].filter(Boolean).join(" · ");
  byId("findings").replaceChildren(...(explained?.findings ?? []).map(({ text, view, warning }) =>
    html("li", {}, html("button", { type: "button", class: warning ? "warning" : null, onclick: () => go(number, view) }, text))));
}

function show(number, wanted) {
  if (number !== page.number || page.name === null) load(number);
  const name = (page.name = page.explained && Object.hasOwn(VIEWS, wanted) ? wanted : "functions");
  if (!page.views.has(name)) {
    page.views.set(name, VIEWS[name][1](page.explained));
    byId("view").append(page.views.get(name).element);
  }
  for (const [each, { element }] of page.views) element.hidden = each !== name;
  for (const tab of byId("tabs").children) {
    const isCurrent = tab.dataset.view === name;
    fill(tab, { "aria-selected": isCurrent, tabindex: isCurrent ? 0 : -1 }, []);
    tab.hidden = !page.explained && !isCurrent;
  }
  byId("story").hidden = name === "functions" || name === "allocators";
  follow();
}

// With no fragment, a page opens on its only function, or else on the list.
function showAddress() {
  const [written, name] = location.hash.slice(1).split("/");
  const explained = MODULE.functions.map((_, number) => number).filter(isExplained);
  const spills = (number) => MODULE.functions[number].spills;
  const worst = explained.reduce((most, number) => (spills(number) > spills(most) ? number : most), explained[0]);
  const number = explained.find((each) => String(each) === written) ?? worst ?? null;
  const view = name ?? (explained.length === 1 ? "passes" : "functions");
  if (number !== page.number || view !== page.name) show(number, view);
}

function setUpTabs() {
  const names = Object.keys(VIEWS);
  const choose = (position) => {
    go(page.number, names.at(position % names.length));
    byId("tabs").children[names.indexOf(page.name)].focus();
  };
  byId("tabs").append(...names.map((name, position) =>
    html("button", { type: "button", role: "tab", "data-view": name, onclick: () => choose(position) }, VIEWS[name][0])));
  onKeys(byId("tabs"), {
    ArrowLeft: () => choose(names.indexOf(page.name) - 1),
    ArrowRight: () => choose(names.indexOf(page.name) + 1),
  });
  document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
    if (target.matches("input") || ctrlKey || metaKey || altKey) return;
    if (key === "Escape") page.explained?.announce(null);
    else if (names[key - 1]) choose(key - 1);
  });
}

function setUpTheme() {
  const [system, root] = [matchMedia("(prefers-color-scheme: dark)"), document.documentElement];
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const update = () => {
    byId("theme").textContent = isDark() ? "Light" : "Dark";
    follow();
  };
  system.addEventListener("change", update);
  byId("theme").addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    update();
  });
  update();
}

setUpTabs();
setUpTheme();
showAddress();
addEventListener("hashchange", showAddress);
