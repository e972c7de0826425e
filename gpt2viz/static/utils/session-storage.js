// Strings that survive a reload of this browser tab. Without sessionStorage they survive only until the reload.
const KEY_PREFIX = "gpt2viz-";
const memoryValues = new Map();

export function readSessionValue(key) {
  try {
    return memoryValues.get(key) ?? sessionStorage.getItem(KEY_PREFIX + key) ?? "";
  } catch {
    return ""; // A sandboxed iframe has no sessionStorage.
  }
}

export function writeSessionValue(key, value) {
  memoryValues.set(key, value);
  try {
    sessionStorage.removeItem(KEY_PREFIX + key); // An outdated value must not remain if the quota is exceeded.
    sessionStorage.setItem(KEY_PREFIX + key, value);
  } catch {
    // The value remains in memory.
  }
}
