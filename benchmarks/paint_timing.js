// Timers that run in the page, so that measurements exclude Playwright's overhead.

/** Resolves after the next frame has been laid out and painted. */
function waitForPaint() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    requestAnimationFrame(() => port2.postMessage(null));
  });
}

/**
 * Resolves on the first mutation of an element that matches `selector`, or of one of its descendants.
 * With `attribute`, the mutation must set that attribute to a value other than "true". Without it, the mutation must
 * change a child list.
 */
function waitForMutation({ selector, attribute }) {
  const isMatchingRecord = ({ target }) => target.closest?.(selector) && target.getAttribute(attribute) !== "true";
  const observerOptions = attribute ? { attributeFilter: [attribute] } : { childList: true };
  return new Promise((resolve) => {
    const observer = new MutationObserver((records) => {
      if (!records.some(isMatchingRecord)) return;
      observer.disconnect();
      resolve();
    });
    observer.observe(document, { subtree: true, ...observerOptions });
  });
}

/** Sets a control to `value`, or clicks it if `value` is null. Returns the milliseconds until `target` is painted. */
window.measureTimeToPaint = async ({ controlSelector, value, target }) => {
  const control = document.querySelector(controlSelector);
  const mutationPromise = waitForMutation(target);
  const startTime = performance.now();
  if (value === null) {
    control.click();
  } else {
    control.value = value;
    control.dispatchEvent(new Event(control.tagName === "SELECT" ? "change" : "input", { bubbles: true }));
  }
  await mutationPromise;
  await waitForPaint();
  return performance.now() - startTime;
};

/** Moves the mouse onto a word. Returns the milliseconds until its arcs are painted. */
window.measureHoverToPaint = async (chipSelector) => {
  const mutationPromise = waitForMutation({ selector: "[data-testid=sentence]", attribute: "data-position" });
  const startTime = performance.now();
  document
    .querySelector(chipSelector)
    .dispatchEvent(new PointerEvent("pointermove", { bubbles: true, pointerType: "mouse" }));
  await mutationPromise;
  await waitForPaint();
  return performance.now() - startTime;
};

/** Resolves to the milliseconds from navigation start until BertViz's SVG is first painted. */
window.bertvizFirstPaintTime = waitForMutation({ selector: "#vis svg" })
  .then(waitForPaint)
  .then(() => performance.now());
