import { endOfTurn, untilAborted } from "../../core/clock.js";
import type { ChangingLog } from "../../log/change-log.js";
import type { StoredSample } from "../../log/expand-sample.js";

/** Bytes of transcript in memory at once, however many samples that is. */
const MAX_HELD_TEXT = 30_000_000;

/**
 * Calls `work` for each sample, `width` at a time, and reads no further ahead. After a fault nothing more starts, but
 * what is running is paid for and may finish. `signal` does not wait for it.
 */
export async function eachSample(
  log: ChangingLog,
  { width, signal }: { width: number; signal: AbortSignal },
  work: (sample: StoredSample, position: number) => Promise<void>,
): Promise<void> {
  const faults: unknown[] = [];
  const held = { count: 0, size: 0 };
  let onEnd: (() => void) | undefined;
  const oneEnds = (): Promise<void> =>
    untilAborted(new Promise<void>((resolve) => (onEnd = resolve)), signal);
  const start = async (sample: StoredSample, position: number): Promise<void> => {
    const size = log.sizeOf(sample);
    held.count++;
    held.size += size;
    try {
      await work(sample, position);
    } catch (error) {
      faults.push(error);
    }
    held.count--;
    held.size -= size;
    onEnd?.();
  };

  let position = 0;
  try {
    for await (const sample of log.storedSamples()) {
      signal.throwIfAborted();
      if (faults.length > 0) break;
      void start(sample, position++);
      // Work that never waits would keep Ctrl-C from being heard.
      if (position % 64 === 0) await endOfTurn();
      while (held.count >= width || (held.count > 1 && held.size > MAX_HELD_TEXT)) await oneEnds();
    }
  } finally {
    while (held.count > 0) await oneEnds();
  }
  signal.throwIfAborted();
  if (faults.length > 0) throw faults[0];
}
