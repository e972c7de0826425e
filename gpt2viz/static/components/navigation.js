// Keyboard navigation and scrolling within a container.

const SCROLL_MARGIN_PX = 4;

/**
 * Makes the arrow keys, Home and End focus and click `getButtons()`, a grid with `getColumnCount()` columns.
 * With Shift they only move the focus.
 */
export function enableArrowKeyNavigation(container, getButtons, getColumnCount = () => 1) {
  container.addEventListener("keydown", (event) => {
    const buttons = getButtons();
    const focusedIndex = buttons.indexOf(document.activeElement);
    const indexesByKey = {
      ArrowLeft: focusedIndex - 1,
      ArrowRight: focusedIndex + 1,
      ArrowUp: focusedIndex - getColumnCount(),
      ArrowDown: focusedIndex + getColumnCount(),
      Home: 0,
      End: buttons.length - 1,
    };
    const targetIndex = indexesByKey[event.key];
    if (targetIndex === undefined || focusedIndex < 0 || event.altKey || event.metaKey) return;
    event.preventDefault();
    buttons[targetIndex]?.focus();
    if (!event.shiftKey) buttons[targetIndex]?.click();
  });
}

/** Scrolls `container`, but not the page, until `element` is visible. Deferred by a frame to avoid a forced layout. */
export function scrollIntoContainer(container, element) {
  requestAnimationFrame(() => {
    if (!element?.isConnected || container.scrollHeight <= container.clientHeight) return;
    const containerRect = container.getBoundingClientRect();
    const elementRect = element.getBoundingClientRect();
    const topOverflow = Math.min(0, elementRect.top - containerRect.top - SCROLL_MARGIN_PX);
    const bottomOverflow = Math.max(0, elementRect.bottom - containerRect.bottom + SCROLL_MARGIN_PX);
    container.scrollTop += topOverflow + bottomOverflow;
  });
}
