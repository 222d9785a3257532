import { AssayError, errorMessage } from "../core/errors.js";
import { isRecord, parseLogJson } from "../core/json.js";
import type { EvalLogHeader, EvalReduction, EvalSample, EvalSampleSummary } from "../core/log-format.js";
import { sampleKey } from "../core/log-format.js";
import { EvalStore } from "./eval-format.js";
import { expandSample, expandWithoutEvents, type StoredSample } from "./expand-sample.js";
import { noteSampleBytes } from "./heap-growth.js";
import { InputFile } from "./input-file.js";
import { batchesOf, bytesOf, fieldsOf, type ItemParser, type JsonText, type Span } from "./json-cursor.js";
import { JsonStore } from "./json-format.js";
import type { LogStore } from "./log-store.js";
import { parseReductions } from "./reductions-json.js";
import { summarise } from "./summary.js";
import { reductionsInHeader, upgradeHeader, upgradeSample, withoutNulls } from "./upgrade.js";

/** Turns the texts in a log's file into today's types. Each failure names the log. */
export class LogReader {
  readonly location: string;
  readonly file: InputFile;
  readonly store: LogStore;
  readonly header: EvalLogHeader;
  /** If set, it gets the text of each stored sample that needed no upgrade. */
  sampleTexts: WeakMap<StoredSample, Buffer> | undefined;
  #reductionsText: WeakRef<JsonText> | undefined;
  /** For each list of summaries that has been read to its end, where its batches lie and whose they are. */
  readonly #summaryLayouts: { span: Span; keys: string[] }[][] = [];

  /** `isWhole` looks for header fields after the samples of a large `.json` log too. */
  constructor(location: string, path: string, isWhole = false) {
    this.location = location;
    this.file = this.guard(() => new InputFile(path));
    try {
      this.store = this.guard(() => storeOf(this.file));
      if (isWhole) this.keys();
      this.header = this.guard(() => upgradeHeader(parse(this.store.header())));
    } catch (error) {
      this.file.close();
      throw error;
    }
  }

  guard<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      throw unreadable(this.location, error);
    }
  }

  sampleSizes(): ReadonlyMap<string, number> {
    return this.guard(() => this.store.sampleSizes());
  }

  /** By epoch, and then by id. */
  keys(): string[] {
    return inOrder(this.sampleSizes().keys());
  }

  /** One copy for all who hold it, since it can be a tenth of the log. */
  reductionsText(): JsonText | undefined {
    const json = this.#reductionsText?.deref() ?? this.store.reductions();
    this.#reductionsText = json && new WeakRef(json);
    return json;
  }

  get hasReadReductions(): boolean {
    return this.#reductionsText !== undefined;
  }

  reductions(): EvalReduction[] | undefined {
    return this.guard(() => {
      const json = this.reductionsText();
      if (json !== undefined) return parseReductions(json);
      return reductionsInHeader(parse(this.store.header())) as EvalReduction[] | undefined;
    });
  }

  storedSample(key: string): StoredSample | undefined {
    return this.guard(() => {
      const json = this.store.sample(key);
      noteSampleBytes(json?.length ?? 0);
      if (json === undefined) return undefined;
      const parsed = parseSample(json);
      const stored = upgradeSample(parsed, this.header) as unknown as StoredSample;
      if (stored === parsed) this.sampleTexts?.set(stored, json);
      return stored;
    });
  }

  sample(key: string, expand = expandSample): EvalSample | undefined {
    const stored = this.storedSample(key);
    return stored && this.guard(() => expand(stored));
  }

  summaries(): EvalSampleSummary[] {
    return this.keptOfSummaries((summary) => summary);
  }

  keptOfSummaries<Kept>(keep: (summary: EvalSampleSummary) => Kept): Kept[] {
    const kept = new Map<string, Kept>();
    for (const batch of this.summaryBatches())
      for (const summary of batch) kept.set(keyOf(summary), keep(summary));
    return inOrder(kept.keys()).map((key) => kept.get(key) as Kept);
  }

  /** A few at a time, in the file's order. A sample that was run again may come twice, and the last counts. */
  *summaryBatches(): Generator<EvalSampleSummary[]> {
    try {
      let number = 0;
      for (const list of this.store.summaryLists()) {
        const layout = [];
        for (const { items, span } of batchesOf(list, SUMMARY_PARSER)) {
          layout.push({ span, keys: items.map(keyOf) });
          yield items.map(upgradeSummary);
        }
        this.#summaryLayouts[number++] = layout;
      }
      const batches = this.#summaryLayouts.flat();
      if (this.store.isCoveredBy(batches.reduce((count, { keys }) => count + keys.length, 0))) return;
      const known = new Set(batches.flatMap(({ keys }) => keys));
      for (const key of this.store.sampleSizes().keys())
        if (!known.has(key)) yield [summarise(this.sample(key, expandWithoutEvents) as EvalSample)];
    } catch (error) {
      throw unreadable(this.location, error);
    }
  }

  /** The stored summaries' text, a few at a time, with the commas between them. */
  *summaryTexts(): Generator<{ keys: string[]; json: Buffer }> {
    let number = 0;
    for (const list of this.store.summaryLists()) {
      const layout = this.#summaryLayouts[number++];
      if (layout) for (const { keys, span } of layout) yield { keys, json: bytesOf(list, span) };
      else
        for (const { items, json } of batchesOf(list, SUMMARY_PARSER)) yield { keys: items.map(keyOf), json };
    }
  }
}

const SUMMARY_PARSER: ItemParser<ReturnType<typeof parseSample>> = {
  opening: '{"id":',
  parse: parseSample,
  isPlain: (item: unknown): boolean => hasAddress(item) && !isRounded(item.id),
};

function upgradeSummary(stored: Record<string, unknown>): EvalSampleSummary {
  const summary = withoutNulls(stored) as unknown as EvalSampleSummary;
  summary.metadata ??= {};
  summary.model_usage ??= {};
  summary.role_usage ??= {};
  summary.completed ??= true;
  return summary;
}

/** A name in a zip cannot hold half of a surrogate pair. */
export function keyOf({ id, epoch }: Pick<EvalSample, "id" | "epoch">): string {
  return sampleKey(id, epoch).toWellFormed();
}

const parse = (json: Buffer): unknown => parseLogJson(json.toString());

/** A sample or its summary. An id too large for a number is given as text, so that it stays apart from the next. */
export function parseSample(json: Buffer): Record<string, unknown> & Pick<EvalSample, "id" | "epoch"> {
  const sample = parse(json);
  if (!hasAddress(sample)) throw new Error("one of its samples has no id or no epoch that is a number");
  if (isRounded(sample.id)) sample.id = String(fieldsOf(json).get("id"));
  return sample;
}

function hasAddress(sample: unknown): sample is ReturnType<typeof parseSample> {
  return isRecord(sample) && sample.id !== undefined && typeof sample.epoch === "number";
}

const isRounded = (id: unknown): boolean => typeof id === "number" && Math.abs(id) > Number.MAX_SAFE_INTEGER;

function storeOf(file: InputFile): LogStore {
  if (file.size === 0) throw new Error("it is empty");
  const start = String(file.read(0, Math.min(file.size, 256)));
  if (start.startsWith("PK")) return new EvalStore(file);
  if (start.trimStart().startsWith("{")) return new JsonStore(file, start.startsWith("\uFEFF") ? 3 : 0);
  if (start.startsWith("version https://git-lfs"))
    throw new Error('it is a Git LFS pointer. Run "git lfs pull"');
  throw new Error("it is neither a zip nor a JSON object in UTF-8");
}

function unreadable(location: string, error: unknown): AssayError {
  if (error instanceof AssayError) return error;
  const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
  const cause = errorMessage(error).replace(/^Maximum call stack.*/, "a sample is nested too deeply");
  const problem = isMissing ? "no such file" : `not a readable log: ${cause}`;
  return new AssayError(`${location}: ${problem.replace(/\.?$/, ".")}`, { cause: error });
}

function inOrder(keys: Iterable<string>): string[] {
  return Array.from(keys, (key) => {
    const split = key.lastIndexOf("_epoch_");
    const id = key.slice(0, split);
    // Padding sorts whole numbers by size, as Inspect does.
    return { key, epoch: Number(key.slice(split + 7)), id: /^\d+$/.test(id) ? id.padStart(20, "0") : id };
  })
    .sort((one, other) => one.epoch - other.epoch || (one.id < other.id ? -1 : 1))
    .map(({ key }) => key);
}
