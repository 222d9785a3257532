import { tmpdir } from "node:os";
import { noteSampleBytes } from "./heap-growth.js";
import type { InputFile } from "./input-file.js";
import { bytesOf, jsonArray, type JsonText } from "./json-cursor.js";
import type { LogList, LogParts, LogSink, LogStore } from "./log-store.js";
import { ScratchFile } from "./scratch-file.js";
import { LONG_LIST_BYTES, MAX_LIST_BYTES } from "./size-limits.js";
import { ZipReader } from "./zip-reader.js";
import { ZipWriter } from "./zip-writer.js";

const HEADER = "header.json";
const START = "_journal/start.json";
const SUMMARIES = "summaries.json";
const REDUCTIONS = "reductions.json";
const SAMPLE = /^samples\/(.*_epoch_\d+)\.json$/s;
const CHUNKED_SAMPLE = /^samples\/.*_epoch_\d+\/sample\.json$/s;

const sampleMember = (key: string): string => `samples/${key}.json`;

/** A `.eval` log: a zip with a member for each sample. */
export class EvalStore implements LogStore {
  readonly format = "eval";
  readonly zip: ZipReader;
  readonly #spilled = new Map<string, ScratchFile>();
  #sizes: Map<string, number> | undefined;

  constructor(file: InputFile) {
    this.zip = new ZipReader(file);
  }

  get hasSummaries(): boolean {
    return this.zip.entries.get(SUMMARIES) !== undefined;
  }

  header(): Buffer {
    // A log that is still being written has only the journal.
    const header = this.zip.read(HEADER) ?? this.zip.read(START);
    if (header === undefined) throw new Error("it has no header");
    return header;
  }

  reductions(): JsonText | undefined {
    return this.#list(REDUCTIONS);
  }

  async spill(list: LogList): Promise<void> {
    const name = list === "summaries" ? SUMMARIES : REDUCTIONS;
    if (this.#spilled.has(name) || (this.zip.entries.get(name)?.size ?? 0) < LONG_LIST_BYTES) return;
    try {
      const file = new ScratchFile(tmpdir());
      for await (const piece of this.zip.pieces(name, MAX_LIST_BYTES)) file.append(piece);
      this.#spilled.set(name, file);
      // Something of every sample is about to be held, though few may be read.
      noteSampleBytes(this.zip.entries.size);
    } catch {
      // A full disk must not lose the change, and damage is named when the list is read in memory.
    }
  }

  #list(name: string): JsonText | undefined {
    return this.#spilled.get(name) ?? this.zip.read(name, MAX_LIST_BYTES);
  }

  sampleSizes(): ReadonlyMap<string, number> {
    if (this.#sizes !== undefined) return this.#sizes;
    const sizes = new Map<string, number>();
    this.zip.entries.forEach(({ size }, name) => {
      const key = SAMPLE.exec(name)?.[1];
      if (key !== undefined) sizes.set(key, size);
      else if (CHUNKED_SAMPLE.test(name)) {
        throw new Error(
          'its samples are chunked. Use the log that "inspect log convert-chunked" made it from',
        );
      } else this.zip.checkName(name);
    });
    return (this.#sizes = sizes);
  }

  sample(key: string): Buffer | undefined {
    const json = this.zip.read(sampleMember(key));
    // This refuses a chunked log, in which the sample is not missing.
    if (json === undefined) this.sampleSizes();
    return json;
  }

  *summaryLists(): Iterable<JsonText> {
    const all = this.#list(SUMMARIES);
    if (all !== undefined) return yield all;
    for (let number = 1; ; number++) {
      const some = this.zip.read(`_journal/summaries/${number}.json`);
      if (some === undefined) return;
      yield some;
    }
  }

  isCoveredBy(summaryCount: number): boolean {
    let samples = 0;
    for (const name of this.zip.entries.names()) if (name.startsWith("samples/")) samples++;
    return samples === summaryCount && this.hasSummaries;
  }
}

export class EvalSink implements LogSink {
  readonly #zip: ZipWriter;
  #hasNewSamples = false;

  constructor(path: string) {
    this.#zip = new ZipWriter(path);
  }

  addSample(key: string, json: string): void {
    this.#zip.add(sampleMember(key), json);
    this.#hasNewSamples = true;
  }

  finish(parts: LogParts, source?: LogStore, destination?: () => string): void {
    const keepsSummaries = !this.#hasNewSamples && source instanceof EvalStore && source.hasSummaries;
    if (!keepsSummaries) this.#zip.addPieces(SUMMARIES, jsonArray(parts.summaries()));
    if (parts.reductions) this.#zip.addPieces(REDUCTIONS, parts.reductions);
    if (source instanceof EvalStore) {
      source.zip.copyTo(
        this.#zip,
        (name) => name !== HEADER && (name !== REDUCTIONS || parts.reductions !== null),
      );
    } else if (source !== undefined) {
      for (const key of source.sampleSizes().keys()) {
        if (!this.#zip.has(sampleMember(key))) this.#zip.add(sampleMember(key), source.sample(key) as Buffer);
      }
      const reductions = parts.reductions === undefined ? source.reductions() : undefined;
      if (reductions !== undefined) this.#zip.add(REDUCTIONS, bytesOf(reductions));
    }
    this.#zip.add(HEADER, parts.header);
    this.#zip.finish(destination);
  }

  discard(): void {
    this.#zip.discard();
  }
}
