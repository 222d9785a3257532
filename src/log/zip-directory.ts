import { CUT_SHORT, type InputFile } from "./input-file.js";
import { checkSize } from "./size-limits.js";
import * as zip from "./zip-format.js";

const DAMAGED = "its list of members is damaged";

/** Indexing every name takes as long as many searches, and a header or one sample needs only a few. */
const SEARCHES_BEFORE_INDEX = 8;

export interface Entry extends zip.Member {
  offset: number;
}

/** A zip's list of members, which stays in its stored form. Where a name repeats, the last entry wins. */
export class ZipDirectory {
  /** Of all entries together. */
  readonly size: number = 0;
  readonly packedSize: number = 0;
  readonly #bytes: Buffer;
  readonly #fields: DataView;
  readonly #starts: number[] = [];
  #startsByName: Map<string, number> | undefined;
  #searches = 0;

  constructor(file: InputFile) {
    const { bytes, count } = storedDirectory(file);
    const fields = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    [this.#bytes, this.#fields] = [bytes, fields];
    for (let at = 0; at < bytes.length;) {
      const nameStart = at + zip.DIRECTORY_ENTRY.length;
      if (nameStart > bytes.length || fields.getUint32(at, true) !== zip.DIRECTORY_ENTRY.signature)
        throw new Error(DAMAGED);
      if (fields.getUint16(at + 8, true) & 1) throw new Error("it is encrypted");
      const { size, packedSize } = this.#entryAt(at);
      this.size += size;
      this.packedSize += packedSize;
      this.#starts.push(at);
      at = this.#nameEnd(at) + fields.getUint16(at + 30, true) + fields.getUint16(at + 32, true);
      if (at > bytes.length) throw new Error(DAMAGED);
    }
    // Some writers let the count overflow, and others leave it at the most that it can hold.
    if (this.#starts.length % (zip.MAX_16 + 1) !== count && count !== zip.MAX_16) throw new Error(DAMAGED);
  }

  get(name: string): Entry | undefined {
    const start = this.#startOf(name);
    return start === undefined ? undefined : this.#entryAt(start);
  }

  names(): Iterable<string> {
    return this.#index().keys();
  }

  forEach(visit: (entry: Entry, name: string) => void): void {
    this.#index().forEach((start, name) => visit(this.#entryAt(start), name));
  }

  #startOf(name: string): number | undefined {
    if (this.#startsByName === undefined && this.#searches++ < SEARCHES_BEFORE_INDEX) {
      const found = this.#bytes.lastIndexOf(name);
      if (found < 0) return undefined;
      const start = found - zip.DIRECTORY_ENTRY.length;
      // The text may also be a part of another name.
      if (this.#starts.includes(start) && this.#nameAt(start) === name) return start;
    }
    return this.#index().get(name);
  }

  #index(): Map<string, number> {
    if (this.#startsByName !== undefined) return this.#startsByName;
    const starts = new Map<string, number>();
    for (const start of this.#starts) starts.set(this.#nameAt(start), start);
    return (this.#startsByName = starts);
  }

  #nameAt(start: number): string {
    return this.#bytes.toString("utf8", start + zip.DIRECTORY_ENTRY.length, this.#nameEnd(start));
  }

  #nameEnd(start: number): number {
    return start + zip.DIRECTORY_ENTRY.length + this.#fields.getUint16(start + 28, true);
  }

  #entryAt(start: number): Entry {
    const fields = this.#fields;
    const entry = {
      method: fields.getUint16(start + 10, true),
      crc: fields.getUint32(start + 16, true),
      packedSize: fields.getUint32(start + 20, true),
      size: fields.getUint32(start + 24, true),
      offset: fields.getUint32(start + 42, true),
    };
    const extraLength = fields.getUint16(start + 30, true);
    if (extraLength > 0) widen(entry, this.#bytes.subarray(this.#nameEnd(start)).subarray(0, extraLength));
    return entry;
  }
}

function storedDirectory(file: InputFile): { bytes: Buffer; count: number } {
  // A comment may follow the end record.
  const tail = file.read(
    Math.max(0, file.size - zip.ZIP64_LOCATOR.length - zip.END.length - zip.MAX_16),
    file.size,
  );
  let at = tail.length - zip.END.length;
  while (at >= 0 && tail.readUInt32LE(at) !== zip.END.signature) at--;
  if (at < 0) throw new Error(`${CUT_SHORT}: the end of the zip is missing`);
  let [length, start] = [tail.readUInt32LE(at + 12), tail.readUInt32LE(at + 16)];
  const locator = at - zip.ZIP64_LOCATOR.length;
  if (locator >= 0 && tail.readUInt32LE(locator) === zip.ZIP64_LOCATOR.signature) {
    const position = readWide(tail, locator + 8);
    const end = file.read(position, position + zip.ZIP64_END.length);
    [length, start] = [readWide(end, 40), readWide(end, 48)];
  }
  checkSize("its list of members", length);
  return { bytes: file.read(start, start + length), count: tail.readUInt16LE(at + 10) };
}

function widen(entry: Entry, extras: Buffer): void {
  for (let at = 0; at + 4 <= extras.length; at += 4 + extras.readUInt16LE(at + 2)) {
    if (extras.readUInt16LE(at) !== zip.ZIP64_EXTRA) continue;
    const fields = (["size", "packedSize", "offset"] as const).filter((field) => entry[field] === zip.MAX_32);
    for (const [index, field] of fields.entries()) entry[field] = readWide(extras, at + 4 + 8 * index);
  }
}

function readWide(bytes: Buffer, at: number): number {
  if (at + 8 > bytes.length) throw new Error(DAMAGED);
  return Number(bytes.readBigUInt64LE(at));
}
