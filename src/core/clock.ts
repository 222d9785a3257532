import { performance } from "node:perf_hooks";
import * as timers from "node:timers";
import { flatText } from "./flat-text.js";
import { onAbort } from "./on-abort.js";

// Fake timers replace the globals and `Date`, but not these.
export const { setTimeout, clearTimeout, setImmediate } = timers;

const { timeOrigin } = performance;

/** Milliseconds since 1970. */
export function now(): number {
  return timeOrigin + performance.now();
}

let lastSecond = NaN;
let upToSecond = "";
let lastMillisecond = NaN;
let lastTimestamp = "";

/** ISO 8601 text. Formatting is slow and events come in bursts, so the last second and the last result are kept. */
export function timestamp(time: number = now()): string {
  const millisecond = Math.floor(time);
  if (millisecond === lastMillisecond) return lastTimestamp;
  const second = Math.floor(millisecond / 1000);
  if (second !== lastSecond) upToSecond = new Date(millisecond).toISOString().slice(0, -"000Z".length);
  lastSecond = second;
  lastMillisecond = millisecond;
  return (lastTimestamp = flatText(upToSecond, `${String(millisecond - second * 1000).padStart(3, "0")}Z`));
}

export function secondsBetween(start: number, end: number = now()): number {
  return Math.round(end - start) / 1000;
}

let turn: Promise<void> | undefined;

/** Resolves once the I/O that is ready has been handled, for all callers together. */
export function endOfTurn(): Promise<void> {
  return (turn ??= new Promise((resolve) => setImmediate(() => resolve((turn = undefined)))));
}

export async function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  try {
    await untilAborted(new Promise((resolve) => (timer = setTimeout(resolve, milliseconds))), signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Settles as `work` does, or rejects when `signal` aborts, even if `work` ignores it. */
export function untilAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  if (signal === undefined) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    void work.then(resolve, reject).then(onAbort(signal, abort));
  });
}
