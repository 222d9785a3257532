import { constants, crc32 } from "node:zlib";
import { shorten } from "../core/text.js";
import { deflate } from "./deflate.js";
import { Draft } from "./draft.js";
import { inBlocks } from "./json-cursor.js";
import * as zip from "./zip-format.js";

const UTF8_NAMES = 0x800;
const FIRST_DAY_OF_1980 = 0x21;
const VERSION = { plain: 20, zip64: 45, zstandard: 63 };

/**
 * Writes a zip that appears at its path only when it is whole. It is synchronous, so that a reporter can finish a log
 * and still fail a test before the next reporter looks. Where a name repeats, only the last member is listed.
 */
export class ZipWriter {
  readonly #draft: Draft;
  readonly #members = new Map<string, zip.Member & { offset: number }>();

  constructor(path: string) {
    this.#draft = new Draft(path);
  }

  has(name: string): boolean {
    return this.#members.has(name.toWellFormed());
  }

  add(name: string, content: string | Uint8Array): void {
    const member = emptyMember();
    const block = pack(member, content, constants.Z_FINISH);
    this.addPacked(name, member, [block]);
  }

  /** Adds a member that need not fit in memory. Its header is filled in once its sizes are known. */
  addPieces(name: string, pieces: Iterable<string>): void {
    const [member, offset] = [emptyMember(), this.#draft.size];
    this.#draft.write(record(zip.LOCAL_HEADER, name));
    // Blocks that end in a sync flush join into one deflate stream.
    for (const block of inBlocks(pieces)) this.#draft.write(pack(member, block, constants.Z_SYNC_FLUSH));
    this.#draft.write(pack(member, "", constants.Z_FINISH));
    this.#draft.overwrite(offset, this.#list(name, member, offset));
  }

  /** Adds a member that is compressed already. */
  addPacked(name: string, member: zip.Member, blocks: Iterable<Buffer>): void {
    this.#draft.write(this.#list(name, member, this.#draft.size));
    for (const block of blocks) this.#draft.write(block);
  }

  /** Notes a member for the directory, and gives its local header. */
  #list(name: string, { method, crc, size, packedSize }: zip.Member, offset: number): Buffer {
    if (Math.max(size, packedSize) >= zip.MAX_32) throw new Error(`${name} is larger than 4 GB`);
    if (Buffer.byteLength(name) > zip.MAX_16) throw new Error(`the name ${shorten(name, 80)} is too long`);
    const member = { method, crc, size, packedSize, offset };
    this.#members.set(name.toWellFormed(), member);
    const header = record(zip.LOCAL_HEADER, name);
    describe(header, 4, member, name);
    return header;
  }

  finish(destination?: () => string): void {
    const start = this.#draft.size;
    for (const [name, member] of this.#members) this.#draft.write(directoryEntry(name, member));
    for (const end of endRecords(this.#members.size, start, this.#draft.size - start)) this.#draft.write(end);
    this.#draft.finish(destination);
  }

  discard(): void {
    this.#draft.discard();
  }
}

const emptyMember = (): zip.Member => ({ method: zip.DEFLATE, crc: 0, size: 0, packedSize: 0 });

/** Compresses the next part of a member, and counts it in. The result lasts until the next call. */
function pack(member: zip.Member, content: string | Uint8Array, flush: number): Buffer {
  const { bytes, packed } = deflate(content, flush);
  member.crc = crc32(bytes, member.crc);
  member.size += bytes.length;
  member.packedSize += packed.length;
  return packed;
}

function record({ signature, length }: typeof zip.END, name = "", extraLength = 0): Buffer {
  const bytes = Buffer.allocUnsafe(length + Buffer.byteLength(name) + extraLength).fill(0);
  bytes.writeUInt32LE(signature);
  bytes.write(name, length);
  return bytes;
}

/** The fields that a local header and a directory entry share. */
function describe(bytes: Buffer, at: number, member: zip.Member & { offset: number }, name: string): void {
  const version = member.offset >= zip.MAX_32 ? VERSION.zip64 : VERSION.plain;
  bytes.writeUInt16LE(member.method === zip.ZSTANDARD ? VERSION.zstandard : version, at);
  bytes.writeUInt16LE(UTF8_NAMES, at + 2);
  bytes.writeUInt16LE(member.method, at + 4);
  bytes.writeUInt16LE(FIRST_DAY_OF_1980, at + 8);
  bytes.writeUInt32LE(member.crc, at + 10);
  bytes.writeUInt32LE(member.packedSize, at + 14);
  bytes.writeUInt32LE(member.size, at + 18);
  bytes.writeUInt16LE(Buffer.byteLength(name), at + 22);
}

function directoryEntry(name: string, member: zip.Member & { offset: number }): Buffer {
  const extraLength = member.offset >= zip.MAX_32 ? 12 : 0;
  const entry = record(zip.DIRECTORY_ENTRY, name, extraLength);
  entry.writeUInt16LE(VERSION.zip64, 4);
  describe(entry, 6, member, name);
  entry.writeUInt16LE(extraLength, 30);
  entry.writeUInt32LE(Math.min(member.offset, zip.MAX_32), 42);
  if (extraLength > 0) {
    const extra = entry.subarray(-extraLength);
    extra.writeUInt16LE(zip.ZIP64_EXTRA, 0);
    extra.writeUInt16LE(8, 2);
    extra.writeBigUInt64LE(BigInt(member.offset), 4);
  }
  return entry;
}

function endRecords(count: number, start: number, length: number): Buffer[] {
  const end = record(zip.END);
  for (const at of [8, 10]) end.writeUInt16LE(Math.min(count, zip.MAX_16), at);
  end.writeUInt32LE(Math.min(length, zip.MAX_32), 12);
  end.writeUInt32LE(Math.min(start, zip.MAX_32), 16);
  if (count < zip.MAX_16 && Math.max(start, length) < zip.MAX_32) return [end];

  const wideEnd = record(zip.ZIP64_END);
  wideEnd.writeBigUInt64LE(BigInt(zip.ZIP64_END.length - 12), 4);
  for (const at of [12, 14]) wideEnd.writeUInt16LE(VERSION.zip64, at);
  [count, count, length, start].forEach((value, index) =>
    wideEnd.writeBigUInt64LE(BigInt(value), 24 + 8 * index),
  );
  const locator = record(zip.ZIP64_LOCATOR);
  locator.writeBigUInt64LE(BigInt(start + length), 8);
  locator.writeUInt32LE(1, 16);
  return [wideEnd, locator, end];
}
