// Building elements and words. Text only ever goes in as text, so no name is read as markup.

export const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
export const palette = embedded("palette");

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(9).filter((it) => it || it === 0);

export const h = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (element, ...children) => element.replaceChildren(...present(children));

export const button = (text, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, text);

/** `options` holds [value, text] pairs. */
export function select(options, chosen, onchoose, attributes = {}) {
  const onchange = (event) => onchoose(options[event.target.selectedIndex][0]);
  const items = options.map(([value, text]) => h("option", { selected: value === chosen }, text));
  return h("select", { onchange, ...attributes }, items);
}

export function toggle(text, checked, onchange) {
  const box = h("input", { type: "checkbox", checked, onchange: () => onchange(box.checked) });
  return h("label", { class: "toggle" }, box, text);
}

export const chip = (colour) => h("span", { class: "chip", style: `background: ${colour}` });

export function percent(share, digits = 0) {
  const least = 10 ** -digits / 200;
  if (share > 0 && share < least) return `<${(200 * least).toFixed(digits)}%`;
  return `${(100 * share).toFixed(digits)}%`;
}

export const signed = (number, digits = 0) =>
  (number < 0 && Number(number.toFixed(digits)) ? "−" : "+") + Math.abs(number).toFixed(digits);

export const cellText = (cell) => `[${cell.join(",\u00a0")}]`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function download(name, blob) {
  const address = URL.createObjectURL(blob);
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 10_000);
}
