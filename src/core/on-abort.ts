import { Roster } from "./roster.js";

const listenersOf = new WeakMap<AbortSignal, Roster<() => void>>();

/**
 * Calls `listener` when the signal aborts, until the function that it returns is called. All of a task's samples share
 * one signal, and `addEventListener` would walk past each one's listeners to add or remove another.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  // The viewer's page can reach this module, and its browsers lack `getOrInsertComputed`.
  const listeners = listenersOf.get(signal) ?? listenTo(signal);
  const place = listeners.add(listener);
  return () => listeners.remove(place);
}

function listenTo(signal: AbortSignal): Roster<() => void> {
  const listeners = new Roster<() => void>();
  listenersOf.set(signal, listeners);
  signal.addEventListener("abort", () => listeners.list().forEach((listener) => listener()));
  return listeners;
}
