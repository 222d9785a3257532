import { now, endOfTurn } from "../core/clock.js";
import type { EvalLogHeader, EvalReduction, EvalSample, EvalSampleSummary } from "../core/log-format.js";
import type { SampleId } from "../core/sample.js";
import type { StoredSample } from "./expand-sample.js";
import { locate, type LogFormat, readableFile } from "./location.js";
import { keyOf, LogReader } from "./log-reader.js";

/** How many milliseconds a stream of samples may keep timers and sockets waiting. */
const LONGEST_TURN = 20;

/** A log as it was when it was opened, whatever replaces its file afterwards. Samples come by epoch, then by id. */
export interface OpenLog {
  readonly location: string;
  readonly format: LogFormat;
  readonly header: EvalLogHeader;
  /** Counts each epoch. */
  readonly sampleCount: number;
  /** A row for each sample, with its scores and without its transcript. Long text is shortened. */
  summaries(): Promise<EvalSampleSummary[]>;
  reductions(): Promise<EvalReduction[] | undefined>;
  sample(id: SampleId, epoch?: number): Promise<EvalSample | undefined>;
  samples(): AsyncGenerator<EvalSample>;
  /** With its attachments and pooled messages left as they are stored. */
  storedSample(id: SampleId, epoch?: number): Promise<StoredSample | undefined>;
  storedSamples(): AsyncGenerator<StoredSample>;
  close(): void;
}

/** Opens a `.eval` or `.json` log, whether this package or Inspect wrote it. Close it when you are done. */
export async function openEvalLog(path: string | URL): Promise<OpenLog> {
  return handleOf(await openReader(path));
}

/** Opens a log for as long as `use` takes. */
export async function withEvalLog<Result>(
  path: string | URL,
  use: (log: OpenLog) => Result | Promise<Result>,
): Promise<Result> {
  const log = await openEvalLog(path);
  try {
    return await use(log);
  } finally {
    log.close();
  }
}

export async function openReader(path: string | URL, isWhole = false): Promise<LogReader> {
  const location = locate(path);
  return new LogReader(location, await readableFile(location), isWhole);
}

/** Gives timers and sockets their turns while the items are worked out. */
export async function* paced<Item>(items: Iterable<Item>): AsyncGenerator<Item> {
  let turnStart = now();
  for (const item of items) {
    yield item;
    if (now() - turnStart < LONGEST_TURN) continue;
    await endOfTurn();
    turnStart = now();
  }
}

export function handleOf(reader: LogReader): OpenLog {
  function* each<Sample>(read: (key: string) => Sample | undefined): Generator<Sample> {
    for (const key of reader.keys()) yield read(key) as Sample;
  }
  return {
    location: reader.location,
    format: reader.store.format,
    header: reader.header,
    get sampleCount() {
      return reader.sampleSizes().size;
    },
    summaries: async () => reader.summaries(),
    reductions: async () => reader.reductions(),
    sample: async (id, epoch = 1) => reader.sample(keyOf({ id, epoch })),
    samples: () => paced(each((key) => reader.sample(key))),
    storedSample: async (id, epoch = 1) => reader.storedSample(keyOf({ id, epoch })),
    storedSamples: () => paced(each((key) => reader.storedSample(key))),
    close: () => reader.file.close(),
  };
}
