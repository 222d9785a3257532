import { CUT_SHORT, type InputFile } from "./input-file.js";
import { checkSize, MAX_LIST_BYTES } from "./size-limits.js";

const BLOCK_SIZE = 1 << 20;
const WINDOW_SIZE = 1 << 16;
const BATCH_SIZE = 1 << 16;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const COMMA = 0x2c;
const SPACE = 0x20;

export type Span = [start: number, end: number];

type Readable = Pick<InputFile, "size" | "read">;

/** A text in memory or in a file. */
export type JsonText = Buffer | Readable;

function readable(json: JsonText): Readable {
  return Buffer.isBuffer(json)
    ? { size: json.length, read: (start, end) => json.subarray(start, end) }
    : json;
}

/**
 * Finds where the parts of a JSON text lie, without parsing them, so that each can be parsed or copied alone. The
 * streaming parsers refuse NaN, and are many times slower than `JSON.parse` on such parts.
 */
export class JsonCursor {
  readonly #source: Readable;
  #window: Buffer = Buffer.alloc(0);
  #windowStart = 0;
  #position: number;

  constructor(source: JsonText, position = 0) {
    this.#source = readable(source);
    this.#position = position;
  }

  /** Yields an object's keys. The caller passes over each one's value before it asks for the next. */
  *keys(): Generator<string> {
    for (const _ of this.#children("{", "}")) {
      const key: unknown = JSON.parse(this.take().toString());
      this.#expect(":");
      yield String(key);
    }
  }

  /** Stops at each item of an array, which the caller passes over. */
  items(): Generator<number> {
    return this.#children("[", "]");
  }

  /** The next character that is not white space. */
  peek(): string {
    while (this.#byte() <= SPACE) this.#position++;
    return String.fromCharCode(this.#byte());
  }

  get position(): number {
    return this.#position;
  }

  /** For a caller that has passed over whole items by other means. */
  set position(position: number) {
    this.#position = position;
  }

  /** Passes over a value, and gives its text. */
  take(): Buffer {
    const [start, end] = this.skip();
    checkSize("a value", end - start, MAX_LIST_BYTES);
    if (start < this.#windowStart) return this.#source.read(start, end);
    return this.#window.subarray(start - this.#windowStart, end - this.#windowStart);
  }

  skip(): Span {
    const isNested = '"[{'.includes(this.peek());
    const start = this.#position;
    if (isNested) this.#skipNested();
    else while (!endsWord(this.#byte())) this.#position++;
    if (this.#position === start) throw this.#unexpected("a value");
    return [start, this.#position];
  }

  *#children(open: string, close: string): Generator<number> {
    this.#expect(open);
    for (let isFirst = true; this.peek() !== close; isFirst = false) {
      if (!isFirst) this.#expect(",");
      yield this.#position;
    }
    this.#position++;
  }

  #skipNested(): void {
    let depth = 0;
    let inString = false;
    for (;;) {
      this.#byte();
      const window = this.#window;
      const { length } = window;
      let at = this.#position - this.#windowStart;
      while (at < length) {
        const byte = window[at++];
        if (inString) {
          if (byte === BACKSLASH) at++;
          if (byte !== QUOTE) continue;
          inString = false;
        } else if (byte === QUOTE) inString = true;
        else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++;
        else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--;
        if (depth === 0 && !inString) break;
      }
      this.#position = this.#windowStart + at;
      if (depth === 0 && !inString) return;
    }
  }

  #byte(): number {
    if (this.#position >= this.#windowStart + this.#window.length) {
      const { size } = this.#source;
      if (this.#position >= size) throw new Error(CUT_SHORT);
      this.#window = this.#source.read(this.#position, Math.min(size, this.#position + WINDOW_SIZE));
      this.#windowStart = this.#position;
    }
    return this.#window[this.#position - this.#windowStart] as number;
  }

  #expect(character: string): void {
    if (this.peek() !== character) throw this.#unexpected(`"${character}"`);
    this.#position++;
  }

  #unexpected(wanted: string): Error {
    return new Error(`it is not valid JSON: expected ${wanted} at byte ${this.#position}`);
  }
}

function endsWord(byte: number): boolean {
  return byte <= SPACE || byte === COMMA || byte === CLOSE_BRACE || byte === CLOSE_BRACKET;
}

export function bytesOf(json: JsonText, span?: Span): Buffer {
  const source = readable(json);
  return source.read(...(span ?? [0, source.size]));
}

/** The text of each of an object's values. */
export function fieldsOf(json: Buffer): Map<string, Buffer> {
  const cursor = new JsonCursor(json);
  const fields = new Map<string, Buffer>();
  for (const key of cursor.keys()) fields.set(key, cursor.take());
  return fields;
}

/** The text of each of an array's items. */
export function* itemsOf(json: JsonText, position = 0): Generator<Buffer> {
  const cursor = new JsonCursor(json, position);
  for (const _ of cursor.items()) yield cursor.take();
}

export interface Batch<Item> {
  items: Item[];
  /** Their text, with the commas between them. */
  json: Buffer;
  /** Where that text lies in the array's. */
  span: Span;
}

export interface ItemParser<Item> {
  /** How an item usually starts. */
  opening: string;
  parse(json: Buffer): Item;
  /** Whether `parse` would give the same as `JSON.parse` has. */
  isPlain(item: unknown): boolean;
}

/**
 * An array's items, in batches. Finding each item's end takes as long as parsing it, so a batch's end is guessed from
 * `opening`. A wrong guess leaves brackets open and does not parse. Those items, and any with NaN, are taken singly.
 */
export function* batchesOf<Item>(json: JsonText, parser: ItemParser<Item>): Generator<Batch<Item>> {
  const source = readable(json);
  const cursor = new JsonCursor(source);
  let end = 0;
  for (const start of cursor.items()) {
    let text: Buffer | undefined;
    if (start >= end) {
      const ahead = source.read(start, Math.min(source.size, start + 2 * BATCH_SIZE));
      const length = ahead.indexOf(`,${parser.opening}`, BATCH_SIZE);
      if (length >= 0) text = ahead.subarray(0, length);
      end = start + (text ?? ahead).length;
    }
    const batch = text && parseOrUndefined(text);
    if (text && batch?.every((item) => parser.isPlain(item))) {
      cursor.position = end;
      yield { items: batch as Item[], json: text, span: [start, end] };
    } else {
      const one = cursor.take();
      yield { items: [parser.parse(one)], json: one, span: [cursor.position - one.length, cursor.position] };
    }
  }
}

function parseOrUndefined(json: Buffer): unknown[] | undefined {
  try {
    return JSON.parse(`[${json.toString()}]`) as unknown[];
  } catch {
    return undefined;
  }
}

/** The text of an array, in pieces. */
export function* jsonArray(items: Iterable<string>): Iterable<string> {
  let separator = "";
  yield "[";
  for (const item of items) {
    yield separator + item;
    separator = ",";
  }
  yield "]";
}

/** Joins small pieces of text into blocks that are worth a write. */
export function* inBlocks(pieces: Iterable<string>): Iterable<string> {
  let block = "";
  for (const piece of pieces) {
    block += piece;
    if (block.length < BLOCK_SIZE) continue;
    yield block;
    block = "";
  }
  if (block !== "") yield block;
}
