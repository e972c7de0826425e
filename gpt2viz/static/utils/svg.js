// SVG construction. Strings always become text nodes, so user input is never parsed as markup.
import { setAttribute, setChildren } from "./dom.js";

export function createSvgElement(tagName, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tagName);
  setAttributes(element, attributes);
  return setChildren(element, children);
}

export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) setAttribute(element, name, value);
}
