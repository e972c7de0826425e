// The HTTP client. Requests are stateless, so any replica can serve them.
import { getModelTitle } from "../i18n/index.js";
import { decodeTensors } from "./deserialize.js";
import { RequestError } from "./request-error.js";
import { serverConfig } from "./server-config.js";

// This module is served at <API_ROOT_URL>static/<version>/api/client.js.
const API_ROOT_URL = new URL("../../../", import.meta.url);
const CLIENT_ID = crypto.getRandomValues(new Uint32Array(4)).join("-");
const ERROR_CODES_BY_STATUS = { 401: "login", 413: "too_large", 500: "server" };
const REQUEST_TIMEOUT_MS = 120_000;

function createLoadingError(model) {
  const { downloaded, megabytes } = model;
  const progress = downloaded && downloaded < megabytes ? ` ${downloaded} / ${megabytes} MB` : "";
  return new RequestError({ code: "loading", model: getModelTitle(model), progress });
}

/** Returns the decoded response body, or throws a RequestError. */
export async function sendRequest(route, fetchOptions) {
  let response;
  let body;
  try {
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    response = await fetch(new URL(route, API_ROOT_URL), { signal, ...fetchOptions });
    const errorCode = ERROR_CODES_BY_STATUS[response.status];
    body = errorCode ? { error: { code: errorCode } } : await response.json();
  } catch {
    throw new RequestError({ code: "offline" });
  }
  if (body.loading) throw createLoadingError(body.loading);
  if (body.error || !response.ok) throw new RequestError(body.error ?? { code: "offline" });
  return decodeTensors(body);
}

/** Checked on the client, because the server rejects an oversized body without counting its characters. */
function validateText(text, field) {
  const limit = serverConfig.max_characters;
  const count = text.length > limit ? [...text].length : text.length;
  if (count > limit) throw new RequestError({ code: "too_many_characters", count, limit, field });
  return text.toWellFormed();
}

/** Posts `request` as JSON. It supersedes any request on the same `channel` that is still queued on the server. */
export function postRequest(route, request, channel = "") {
  const body = JSON.stringify(request, (key, value) => (typeof value === "string" ? validateText(value, key) : value));
  const headers = { "content-type": "application/json", "x-visitor": CLIENT_ID, "x-channel": channel };
  return sendRequest(route, { method: "POST", headers, body });
}

export async function refreshServerConfig() {
  Object.assign(serverConfig, await sendRequest("server"));
}
