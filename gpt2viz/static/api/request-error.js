import { hasString, t } from "../i18n/index.js";

const RETRY_DELAYS_MS = { loading: 300, busy: 500, superseded: 50, offline: 1000 };

/** An error with a translated message for the user. `retryDelayMs` is defined only if the error is transient. */
export class RequestError extends Error {
  constructor(details) {
    const key = `error.${details.code}`;
    const fieldKey = `field.${details.field}`;
    const field = t(hasString(fieldKey) ? fieldKey : "field.text");
    const isEmptySecondaryField = details.code === "empty" && field !== t("field.text");
    const translatedKey = isEmptySecondaryField ? "error.empty_field" : key;
    super(t(hasString(translatedKey) ? translatedKey : "error.other", { ...details, field }));
    this.code = details.code;
    this.retryDelayMs = RETRY_DELAYS_MS[details.code];
  }
}
