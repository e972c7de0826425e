// The payload source of the live page. A payload is requested again only if a field that it depends on has changed.
import { getPayloadDependencies, getPayloadKey } from "../state/schema.js";
import { postRequest } from "./client.js";

/** `viewId` identifies the view among those that are on the page at the same time. */
export function createServerSource(viewId = "") {
  const cache = new Map();

  async function getPayloads(state, payloadNames) {
    const payloads = Object.fromEntries(payloadNames.map((name) => [name, cache.get(name)?.payload]));
    const missingNames = payloadNames.filter((name) => cache.get(name)?.key !== getPayloadKey(state, name));
    if (missingNames.length === 0) return payloads;

    const fieldEntries = missingNames.flatMap(getPayloadDependencies).map((field) => [field, state[field]]);
    const request = { ...Object.fromEntries(fieldEntries), view_id: viewId, payloads: missingNames };
    Object.assign(payloads, await postRequest("view", request, `${viewId} ${payloadNames[0]}`));
    for (const name of missingNames) cache.set(name, { key: getPayloadKey(state, name), payload: payloads[name] });
    return payloads;
  }

  // Cross-attention supports neither rollout nor excluding the first token.
  const getAttentionTypeChanges = (kind) => (kind === "cross" ? { drop: false, measure: "weight" } : {});
  return { isLive: true, getPayloads, getAttentionTypeChanges };
}
