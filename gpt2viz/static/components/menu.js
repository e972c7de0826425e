import { h, setAttribute } from "../utils/dom.js";

/** A button that opens a dropdown of `items`. Escape, `close()` or a click or focus elsewhere closes it. */
export function createMenu(label, items, { testid, className = "" }) {
  const dropdown = h("div.dropdown", { hidden: true }, items);
  const button = h(
    "button",
    { testid, class: className, "aria-expanded": false, onclick: () => setOpen(dropdown.hidden) },
    label,
  );
  const element = h("div.menu", button, dropdown);

  function closeIfOutside(event) {
    if (!element.contains(event.target)) setOpen(false);
  }

  function setOpen(isOpen) {
    if (!isOpen && dropdown.contains(document.activeElement)) button.focus();
    dropdown.hidden = !isOpen;
    setAttribute(button, "aria-expanded", isOpen);
    for (const eventName of ["pointerdown", "focusin"]) {
      if (isOpen) document.addEventListener(eventName, closeIfOutside);
      else document.removeEventListener(eventName, closeIfOutside);
    }
  }

  element.addEventListener("keydown", (event) => {
    if (event.key === "Escape") setOpen(false);
  });
  element.close = () => setOpen(false);
  return element;
}

export function createMenuItem(title, description, attributes) {
  return h("button.menu-item", attributes, h("b", title), h("span.secondary-text", description));
}
