import { Readable } from "node:stream";
import { createInflateRaw, createZstdDecompress, inflateRawSync, zstdDecompressSync } from "node:zlib";
import { DEFLATE, type Member, STORED, ZSTANDARD } from "./zip-format.js";

const PIECE_SIZE = 1 << 16;

/** Deflate shrinks nothing much over a thousand times, so these bytes cannot unpack to a harmful size. */
const SMALL_MEMBER = 1 << 15;

/** Never yields more than the size that the member declares. The result shares no memory with `packed`. */
export function unpack(packed: Buffer, { method, size }: Member): Buffer {
  if (method === DEFLATE && packed.length <= SMALL_MEMBER) {
    // Given any option, Node makes a stream, which stays in memory with its output until a full collection.
    const bytes = inflateRawSync(packed);
    if (bytes.length > size) throw new Error(`it is larger than ${size} bytes`);
    return bytes;
  }
  // With room for all of it in one chunk, nothing is copied.
  const options = { maxOutputLength: size + 1, chunkSize: size + 64 };
  if (method === STORED) return Buffer.from(packed);
  if (method === DEFLATE) return inflateRawSync(packed, options);
  if (method === ZSTANDARD) return zstdDecompressSync(packed, options);
  throw unknownMethod(method);
}

export function unpackInPieces(packed: Iterable<Buffer>, { method }: Member): AsyncIterable<Buffer> {
  const source = Readable.from(packed, { objectMode: false });
  if (method === STORED) return source;
  if (method === DEFLATE) return source.compose(createInflateRaw({ chunkSize: PIECE_SIZE }));
  if (method === ZSTANDARD) return source.compose(createZstdDecompress({ chunkSize: PIECE_SIZE }));
  throw unknownMethod(method);
}

const unknownMethod = (method: number): Error =>
  new Error(`it uses the unknown compression method ${method}`);
