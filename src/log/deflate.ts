// `deflateRawSync` makes a stream for each call, which stays in memory until a full collection: about 100 MB while a
// large log is written. Node has no public way to use one stream again without waiting, so this drives its handle.
import { createDeflateRaw, type DeflateRaw } from "node:zlib";
import { passingBytes } from "./passing-bytes.js";

interface Engine extends DeflateRaw {
  _handle: { writeSync(flush: number, ...spans: [...Span, ...Span]): void };
  /** What the last write left of the output's room and of the input. */
  _writeState: [room: number, unread: number];
}
type Span = [bytes: Uint8Array, start: number, length: number];

const SHARED_SIZE = 1 << 22;

let shared: { engine: Engine; output: Buffer } | undefined;

/** The content's bytes, and those deflated on their own. Both last only until the next call. */
export function deflate(content: string | Uint8Array, flush: number): { bytes: Uint8Array; packed: Buffer } {
  const { engine, output } = (shared ??= {
    engine: createDeflateRaw({ level: 1 }) as Engine,
    output: Buffer.allocUnsafeSlow(SHARED_SIZE),
  });
  const bytes = typeof content === "string" ? passingBytes(content) : content;
  // More than zlib's bound for data that does not shrink.
  const room = Math.ceil(bytes.length * 1.15) + 64;
  const target = room > SHARED_SIZE ? Buffer.allocUnsafe(room) : output;
  const { _handle: handle, _writeState: state } = engine;
  engine.reset();
  handle.writeSync(flush, bytes, 0, bytes.length, target, 0, room);
  const [left, unread] = state;
  if (left === 0 || left === room || unread !== 0) throw new Error("zlib did not compress all of it");
  return { bytes, packed: target.subarray(0, room - left) };
}
