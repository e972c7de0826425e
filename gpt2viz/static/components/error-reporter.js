/**
 * Returns a callback that takes an error or null. It writes the error's message to `messageElement`, and marks the
 * optional `resultElement` as stale while there is an error.
 */
export function createErrorReporter(messageElement, resultElement) {
  return (error) => {
    const text = error?.message ?? "";
    if (messageElement.textContent !== text) messageElement.textContent = text;
    messageElement.classList.toggle("info", Boolean(error?.retryDelayMs) || error?.code === "empty");
    resultElement?.classList.toggle("stale", Boolean(error));
  };
}
