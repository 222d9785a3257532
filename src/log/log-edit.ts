import { isRecord, parseLogJson } from "../core/json.js";
import type { EvalLogHeader, EvalReduction, EvalSample, EvalSampleSummary } from "../core/log-format.js";
import { expandWithoutEvents, type StoredSample } from "./expand-sample.js";
import { fieldsOf, itemsOf } from "./json-cursor.js";
import type { LogFormat } from "./location.js";
import { keyOf, type LogReader, parseSample } from "./log-reader.js";
import type { LogParts, LogSink } from "./log-store.js";
import { reductionsJson } from "./reductions-json.js";
import { isSameJson, reviseJson, reviseParsed, toJson } from "./revise-json.js";
import { Spool } from "./spool.js";
import { summarise } from "./summary.js";
import { reductionsInHeader, upgradeSample } from "./upgrade.js";
import { checkAddress, sinkOf } from "./write-log.js";

/** Whatever a new value shares with the old one keeps its text, and what is not set is copied. */
export interface LogEdit {
  /** Replaces the sample with this id and epoch, or adds it. It goes to the disk at once, and its summary follows. */
  setSample(sample: StoredSample): void;
  setHeader(header: EvalLogHeader): void;
  setReductions(reductions: EvalReduction[] | undefined): void;
}

/** The fields of a summary that have changed, and the names of the scores that have not. */
type SummaryChange = [changed: Record<string, unknown>, removed: string[], keptScores: string[]];

/** Writes a log that differs from the one in `reader` only in what it is told. */
export class LogEditor implements LogEdit {
  readonly #reader: LogReader;
  readonly #openSink: () => LogSink;
  readonly #summaryChanges: Spool;
  #sink: LogSink | undefined;
  #header: EvalLogHeader | undefined;
  #reductions: { value: EvalReduction[] | undefined } | undefined;

  constructor(reader: LogReader, file: string, format: LogFormat) {
    this.#reader = reader;
    reader.sampleTexts = new WeakMap();
    this.#openSink = () => sinkOf(file, format);
    this.#summaryChanges = new Spool(file);
  }

  get hasChanges(): boolean {
    return (this.#sink ?? this.#header ?? this.#reductions) !== undefined;
  }

  get hasNewSamples(): boolean {
    return this.#sink !== undefined;
  }

  setSample(sample: StoredSample): void {
    const key = keyOf(checkAddress(sample, "setSample()"));
    const json = this.#reader.guard(() => this.#reader.store.sample(key));
    if (json === undefined) return this.#write(sample, toJson(sample), undefined);
    const before = parseSample(json);
    const old = upgradeSample(before, this.#reader.header) as unknown as StoredSample;
    this.#write(sample, reviseSample(json, before, sample), old);
  }

  /** As `setSample`, without reading the old one again. `original` came from this log, and must still be as it came. */
  replaceSample(original: StoredSample, sample: StoredSample): void {
    const json = this.#reader.sampleTexts?.get(original);
    if (json === undefined) this.setSample(sample);
    else this.#write(sample, reviseParsed(json, original, sample), original);
  }

  #write(sample: StoredSample, json: string, old: StoredSample | undefined): void {
    const key = keyOf(sample);
    (this.#sink ??= this.#openSink()).addSample(key, json);
    this.#summaryChanges.set(key, toJson(summaryChange(old && summaryOf(old), summaryOf(sample))));
  }

  setHeader(header: EvalLogHeader): void {
    this.#header = header;
  }

  setReductions(reductions: EvalReduction[] | undefined): void {
    this.#reductions = { value: reductions };
  }

  finish(destination?: () => string): void {
    const { store } = this.#reader;
    // A journal's start lacks fields that a header must have.
    const changed =
      this.#header ?? (this.#reader.header.status === "started" ? this.#reader.header : undefined);
    const header = changed ? reviseJson(store.header(), changed) : String(store.header());
    const parts = { header, reductions: this.#reductionsJson(), summaries: () => this.#summaries() };
    (this.#sink ??= this.#openSink()).finish(parts, store, destination);
  }

  discard(): void {
    this.#sink?.discard();
    this.#summaryChanges.discard();
  }

  #reductionsJson(): LogParts["reductions"] {
    const { store } = this.#reader;
    if (this.#reductions === undefined) {
      // An old log has them in its header, which may be about to lose them.
      const isOld = reductionsInHeader(parseLogJson(String(store.header()))) !== undefined;
      return isOld ? reductionsJson(this.#reader.reductions() ?? []) : undefined;
    }
    const { value } = this.#reductions;
    if (value === undefined) return null;
    // New ones can share nothing with old ones that nobody has read.
    return reductionsJson(value, this.#reader.hasReadReductions ? this.#reader.reductionsText() : undefined);
  }

  /** A piece may hold several. */
  *#summaries(): Iterable<string> {
    const reader = this.#reader;
    const changed = this.#summaryChanges;
    const missing = new Set([...reader.sampleSizes().keys(), ...changed.keys()]);
    for (const { keys, json } of reader.summaryTexts()) {
      for (const key of keys) missing.delete(key);
      if (!keys.some((key) => changed.has(key))) yield String(json);
      else {
        for (const text of itemsOf(Buffer.from(`[${String(json)}]`))) {
          const row = parseSample(text);
          yield reviseParsed(text, row, this.#changed(keyOf(row), row));
        }
      }
    }
    for (const key of missing) {
      const sample: EvalSample | undefined = reader.sample(key);
      yield toJson(this.#changed(key, sample ? { ...summarise(sample) } : {}));
    }
  }

  #changed(key: string, row: Record<string, unknown>): Record<string, unknown> {
    const json = this.#summaryChanges.get(key);
    if (json === undefined) return row;
    const [changed, removed, keptScores] = parseLogJson(String(json)) as SummaryChange;
    const { scores } = changed;
    if (isRecord(scores) && isRecord(row.scores))
      for (const name of keptScores) scores[name] = row.scores[name] ?? scores[name];
    return { ...row, ...changed, ...Object.fromEntries(removed.map((field) => [field, undefined])) };
  }
}

function reviseSample(json: Buffer, before: Record<string, unknown>, after: StoredSample): string {
  if (!isRecord(before.transcript)) return reviseParsed(json, before, after);
  // The events of an old sample move out of its transcript, and keep their text too.
  const events = fieldsOf(fieldsOf(json).get("transcript") as Buffer).get("events") ?? "[]";
  return reviseJson(Buffer.from(`${String(json).trimEnd().slice(0, -1)},"events":${String(events)}}`), after);
}

const summaryOf = (stored: StoredSample): EvalSampleSummary => summarise(expandWithoutEvents(stored));

/** Inspect's summaries hold more than ours, so a row is patched and not replaced. */
function summaryChange(before: Partial<EvalSampleSummary> = {}, after: EvalSampleSummary): SummaryChange {
  const fields = Object.keys({ ...before, ...after }) as (keyof EvalSampleSummary)[];
  const different = fields.filter((field) => !isSameJson(before[field], after[field]));
  return [
    Object.fromEntries(different.map((field) => [field, after[field]])),
    different.filter((field) => after[field] === undefined),
    Object.keys(after.scores ?? {}).filter((name) => isSameJson(before.scores?.[name], after.scores?.[name])),
  ];
}
