import { postRequest } from "../api/client.js";
import { createCoalescingRunner } from "../api/coalescing-runner.js";
import { h } from "../utils/dom.js";
import { createErrorReporter } from "./error-reporter.js";

/**
 * Wraps `content` with a status message. The panel's `setRequest(request)` posts to `route` and then calls
 * `renderResponse(response, request)`, unless `request` equals the previous request. A failed request calls the
 * optional `onError(error)`.
 */
export function createRequestPanel(route, content, renderResponse, onError) {
  const message = h("p.message", { role: "status", testid: `${route}-message` });
  const element = h("div.stack", { testid: route }, message, content);
  const reportError = createErrorReporter(message, content);
  let latestRequest = null;
  let latestRequestJson = null;
  content.hidden = true;

  async function sendLatestRequest() {
    const request = latestRequest;
    element.ariaBusy = true;
    const response = await postRequest(route, request);
    content.hidden = false;
    await renderResponse(response, request);
    element.ariaBusy = request !== latestRequest;
  }

  function onSettled(error) {
    if (error && !error.retryDelayMs) element.ariaBusy = false;
    reportError(error);
    if (error) onError?.(error);
  }

  const runRequest = createCoalescingRunner(sendLatestRequest, onSettled);
  element.setRequest = (request) => {
    const requestJson = JSON.stringify(request);
    if (requestJson === latestRequestJson) return;
    latestRequest = request;
    latestRequestJson = requestJson;
    runRequest();
  };
  return element;
}
