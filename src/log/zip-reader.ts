import { crc32 } from "node:zlib";
import { errorMessage } from "../core/errors.js";
import type { InputFile } from "./input-file.js";
import { checkRatio, checkSize } from "./size-limits.js";
import { unpack, unpackInPieces } from "./unpack.js";
import { type Entry, ZipDirectory } from "./zip-directory.js";
import * as zip from "./zip-format.js";
import type { ZipWriter } from "./zip-writer.js";

const COPY_SIZE = 1 << 20;

/** Reads a zip's members by name. */
export class ZipReader {
  readonly #file: InputFile;
  readonly entries: ZipDirectory;

  constructor(file: InputFile) {
    this.#file = file;
    this.entries = new ZipDirectory(file);
    const { size, packedSize } = this.entries;
    if (packedSize > file.size) throw new Error("its members overlap, as in a zip bomb");
    checkRatio("it", size, file.size);
  }

  read(name: string, limit?: number): Buffer | undefined {
    const entry = this.entries.get(name);
    if (entry === undefined) return undefined;
    checkEntry(name, entry, limit);
    const start = this.#startOf(name, entry);
    let bytes: Buffer;
    try {
      bytes = unpack(this.#file.borrow(start, start + entry.packedSize), entry);
    } catch (error) {
      throw new Error(`${name} does not unpack as it declares: ${errorMessage(error)}`, { cause: error });
    }
    if (crc32(bytes) !== entry.crc) throw new Error(`${name} fails its checksum`);
    return bytes;
  }

  /** As `read`, for a member that need not fit in memory. The pieces can be trusted only once all have come. */
  async *pieces(name: string, limit: number): AsyncGenerator<Buffer> {
    const entry = this.entries.get(name) as Entry;
    checkEntry(name, entry, limit);
    let [crc, size] = [0, 0];
    for await (const piece of unpackInPieces(this.#blocks(name, entry, "read"), entry)) {
      if ((size += piece.length) > entry.size) throw new Error(`${name} does not unpack as it declares`);
      crc = crc32(piece, crc);
      yield piece;
    }
    if (crc !== entry.crc) throw new Error(`${name} fails its checksum`);
  }

  /** Copies, still compressed, each member that `writer` does not have yet. */
  copyTo(writer: ZipWriter, isWanted: (name: string) => boolean): void {
    this.entries.forEach((entry, name) => {
      if (!writer.has(name) && isWanted(name))
        writer.addPacked(name, entry, this.#blocks(name, entry, "borrow"));
    });
  }

  *#blocks(name: string, entry: Entry, way: "read" | "borrow"): Iterable<Buffer> {
    const start = this.#startOf(name, entry);
    const end = start + entry.packedSize;
    for (let at = start; at < end; at += COPY_SIZE) yield this.#file[way](at, Math.min(end, at + COPY_SIZE));
  }

  /** No checksum covers a name, but a zip holds each one twice. */
  checkName(name: string): void {
    this.#startOf(name, this.entries.get(name) as Entry);
  }

  #startOf(name: string, { offset }: Entry): number {
    const nameStart = offset + zip.LOCAL_HEADER.length;
    const header = this.#file.borrow(offset, nameStart);
    const isHeader = header.readUInt32LE() === zip.LOCAL_HEADER.signature;
    const nameEnd = nameStart + header.readUInt16LE(26);
    const start = nameEnd + header.readUInt16LE(28);
    if (isHeader && this.#file.borrow(nameStart, nameEnd).toString() === name) return start;
    throw new Error(`${name} is not where it is listed`);
  }
}

function checkEntry(name: string, { size, packedSize }: Entry, limit: number | undefined): void {
  checkSize(name, Math.max(size, packedSize), limit);
  checkRatio(name, size, packedSize);
}
