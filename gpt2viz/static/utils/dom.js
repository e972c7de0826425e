// DOM construction. Strings always become text nodes, so user input is never parsed as markup.

/**
 * Creates an element: `h("button.primary", { onclick, testid: "submit" }, "Submit")`.
 * The attributes object is optional, and children are handled as in `setChildren`.
 */
export function h(selector, ...children) {
  const [tagName, ...classNames] = selector.split(".");
  const element = document.createElement(tagName || "div");
  if (classNames.length) element.className = classNames.join(" ");
  if (tagName === "button") element.type = "button";
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else setAttribute(element, name === "testid" ? "data-testid" : name, value);
  }
  return setChildren(element, children);
}

/** Removes the attribute if `value` is null or undefined, or if it is false and `name` is not an ARIA attribute. */
export function setAttribute(element, name, value) {
  if (value === null || value === undefined || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else if (element.getAttribute(name) !== String(value)) {
    element.setAttribute(name, value);
  }
}

/** Replaces the children of `element`. Arrays are flattened, and falsy values other than 0 are skipped. */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Sets the only text node of `element`, with no DOM mutation if `text` is unchanged. */
export function setText(element, text) {
  if (!element.firstChild) element.append(text);
  else if (element.firstChild.data !== String(text)) element.firstChild.data = text;
}
