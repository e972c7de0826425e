const USER_INPUT_EVENTS = ["wheel", "pointerdown", "keydown", "popstate"];

/** Scrolls to the element `selector` whenever an arriving result resizes the page, until the user's next input. */
export function scrollToElement(selector) {
  const controller = new AbortController();
  const observer = new ResizeObserver(() => {
    const element = [...document.querySelectorAll(selector)].find((match) => match.checkVisibility());
    element?.scrollIntoView({ block: element.offsetHeight < innerHeight ? "nearest" : "start" });
  });

  function stopScrolling() {
    observer.disconnect();
    controller.abort();
  }

  for (const eventName of USER_INPUT_EVENTS) addEventListener(eventName, stopScrolling, { signal: controller.signal });
  observer.observe(document.getElementById("gpt2viz"));
}
