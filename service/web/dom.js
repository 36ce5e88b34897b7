// Build elements. A string child becomes a text node, so no text is ever read as markup.

const SVG = "http://www.w3.org/2000/svg";

/** `el("p.quiet", {title: "..."}, "text", child)`. The attributes are optional. */
export const el = (selector, ...rest) =>
  build(document.createElement.bind(document), selector, rest);

export const svg = (selector, ...rest) =>
  build((tag) => document.createElementNS(SVG, tag), selector, rest);

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

const isPresent = (value) => value !== false && value !== null && value !== undefined;

/** Replace the children. Arrays are flattened; false, null and undefined are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** The same for content that refreshes itself: the focus stays on the link that had it. */
export function refresh(element, content) {
  if (element.firstChild?.isEqualNode(content)) return;
  const focused = element.contains(document.activeElement) && document.activeElement.href;
  fill(element, content);
  [...element.querySelectorAll("a")].find((link) => link.href === focused)?.focus();
}
