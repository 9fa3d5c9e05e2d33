// Makes elements. A string only ever becomes a text node or an attribute, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function linkButton(content, onclick) {
  return html("button", { type: "button", class: "link", onclick }, content);
}

function table(headings, rows) {
  return html("table", {},
    html("thead", {}, html("tr", {}, headings.map((text) => html("th", {}, text)))),
    html("tbody", {}, rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell))))));
}

// The first `most` of a list, and the rest when they are asked for.
function someOf(list, most, render) {
  const rest = html("details", { ontoggle: () => rest.children.length === 1 && fill(rest, {}, list.slice(most).map(render)) },
    html("summary", { class: "faint" }, `and ${list.length - most} more`));
  return [...list.slice(0, most).map(render), list.length > most && rest];
}

// A legend's entry for a colour, which is the name of a variable of the style sheet.
function colourKey(colour, text) {
  return html("span", { class: "key" }, html("i", { style: `background: var(--${colour})` }), text);
}

// Runs the action that `actions` has for a plain key.
function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function rounded(number) {
  if (number >= 1e7 || (number > 0 && number < 1e-3)) return number.toExponential(1);
  return number.toLocaleString("en", number >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 2 });
}

function clamp(number, least, most) {
  return Math.max(least, Math.min(most, number));
}
