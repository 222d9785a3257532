import { closeSync, fstatSync, openSync, readSync, type Stats, statSync } from "node:fs";

const READ_AHEAD = 1 << 14;

export const CUT_SHORT = "it is cut short";

/** The bytes that were read last, and where they lie in the file. */
interface Window {
  bytes: Buffer;
  start: number;
}

const roomToKeep = (size: number): Buffer => Buffer.allocUnsafe(size);

/** An open file, read by position. It is synchronous: many small reads are far slower through the thread pool. */
export class InputFile {
  readonly path: string;
  readonly size: number;
  readonly #stats: Stats;
  #descriptor: number | undefined;
  readonly #kept: Window = { bytes: Buffer.alloc(0), start: 0 };
  readonly #lent: Window = { bytes: Buffer.alloc(0), start: 0 };
  #room: Buffer | undefined;

  constructor(path: string) {
    // Opening a pipe would wait for a writer.
    if (!statSync(path).isFile()) throw new Error("it is not a file");
    this.path = path;
    this.#descriptor = openSync(path, "r");
    this.#stats = fstatSync(this.#descriptor);
    this.size = this.#stats.size;
  }

  read(start: number, end: number): Buffer {
    return this.#through(this.#kept, start, end, roomToKeep);
  }

  /** As `read`, but the bytes last only until the next call. A pass over a large file then leaves no garbage. */
  borrow(start: number, end: number): Buffer {
    if (end - start > READ_AHEAD) return this.read(start, end);
    return this.#through(this.#lent, start, end, this.#roomToLend);
  }

  readonly #roomToLend = (size: number): Buffer =>
    (this.#room ??= Buffer.allocUnsafe(READ_AHEAD)).subarray(0, size);

  #through(window: Window, start: number, end: number, room: (size: number) => Buffer): Buffer {
    if (this.#descriptor === undefined) throw new Error("it has been closed");
    if (start < 0 || end > this.size) throw new Error(CUT_SHORT);
    if (start < window.start || end > window.start + window.bytes.length) {
      const bytes = room(Math.min(Math.max(end, start + READ_AHEAD), this.size) - start);
      // If the read fails, the old bytes may be gone too.
      window.start = Infinity;
      if (readSync(this.#descriptor, bytes, 0, bytes.length, start) < bytes.length)
        throw new Error(CUT_SHORT);
      [window.bytes, window.start] = [bytes, start];
    }
    return window.bytes.subarray(start - window.start, end - window.start);
  }

  /** Whether the path now leads to other content than it did when it was opened. */
  hasChanged(): boolean {
    const now = statSync(this.path, { throwIfNoEntry: false });
    return now?.ino !== this.#stats.ino || now.size !== this.size || now.mtimeMs !== this.#stats.mtimeMs;
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
