// Runs one request at a time and then the latest one, so that the result always reflects the last input.
import { RequestError } from "./request-error.js";

let currentGeneration = 0;

/**
 * Permanently stops all existing runners. Otherwise the retries of a discarded page and of its replacement would
 * supersede each other indefinitely.
 */
export function cancelAllRunners() {
  currentGeneration += 1;
}

/** Runs `task` once, retrying it after transient errors. */
export const runWithRetries = (task, onSettled) => createCoalescingRunner(task, onSettled)();

function sleepWithJitter(delayMs) {
  return new Promise((resolve) => setTimeout(resolve, delayMs * (0.75 + Math.random() / 2)));
}

/**
 * Returns a function that runs `task` immediately or, if it is already running, once more afterward.
 * Transient errors are retried. `onSettled` receives a RequestError or null after each attempt.
 * Each server channel must have exactly one runner.
 */
export function createCoalescingRunner(task, onSettled) {
  const generation = currentGeneration;
  let isRunning = false;
  let isPending = false;

  async function attemptTask() {
    try {
      await task();
      onSettled(null);
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      onSettled(error);
      if (error.retryDelayMs) {
        await sleepWithJitter(error.retryDelayMs);
        isPending = true;
      }
    }
  }

  return async () => {
    isPending = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isPending && generation === currentGeneration) {
        isPending = false;
        await attemptTask();
      }
    } finally {
      isRunning = false;
    }
  };
}
