import { AssayError } from "../core/errors.js";
import { newId } from "../core/ids.js";
import type { EvalSampleSummary } from "../core/log-format.js";
import { locate, writeFileAt } from "./location.js";
import { type LogEdit, LogEditor } from "./log-edit.js";
import { withLock } from "./log-lock.js";
import { keyOf, type LogReader } from "./log-reader.js";
import { handleOf, type OpenLog, openReader } from "./open-log.js";
import { formatToWrite } from "./write-log.js";

export type { LogEdit };

export interface ChangeOptions {
  /** Where to write the changed log, in the format that this name ends in. Default: in its place. */
  output?: string | URL;
}

export interface ChangingLog extends OpenLog {
  /** As `summaries`, but holds only what `keep` makes of each. */
  keptOfSummaries<Kept>(keep: (summary: EvalSampleSummary) => Kept): Promise<Kept[]>;
  /** How many bytes a sample takes as JSON. */
  sizeOf(sample: Pick<EvalSampleSummary, "id" | "epoch">): number;
}

/**
 * Changes a log in one step, holding only one sample at a time. `log` shows the old content throughout. Other changes
 * to the same file wait their turn. If `change` throws, the file is left as it was.
 */
export function changeEvalLog<Result>(
  path: string | URL,
  change: (log: ChangingLog, edit: LogEdit) => Result | Promise<Result>,
  options?: ChangeOptions,
): Promise<Result> {
  return withLogEditor(path, change, options);
}

/** As `changeEvalLog`, with the editor's methods that are not safe for users' code. */
export async function withLogEditor<Result>(
  path: string | URL,
  change: (log: ChangingLog, edit: LogEditor) => Result | Promise<Result>,
  { output = path }: ChangeOptions = {},
): Promise<Result> {
  const [source, target] = [locate(path), locate(output)];
  const wanted = source === target ? undefined : formatToWrite(target);
  // A mistyped name must not leave folders behind for its lock.
  (await openReader(source)).file.close();
  return writeFileAt(target, (file) =>
    withLock(file, async () => {
      const reader = await openReader(source, true);
      const isInPlace = reader.file.path === file;
      const format = wanted ?? reader.store.format;
      const editor = new LogEditor(reader, file, format);
      try {
        const result = await change(sparingMemory(reader), editor);
        if (source === target && !editor.hasChanges) return result;
        if (editor.hasNewSamples) await reader.store.spill?.("summaries");
        // Inspect knows nothing of the lock. Its work and ours are both kept.
        let written = file;
        editor.finish(() => {
          reader.file.close();
          if (isInPlace && reader.file.hasChanged())
            written = `${file.replace(/\.\w+$/, "")}-${newId().slice(0, 6)}.${format}`;
          return written;
        });
        if (written === file) return result;
        throw new AssayError(
          `Something else wrote ${source} while it was being changed, so it was left alone. The changed log is ${written}.`,
        );
      } finally {
        editor.discard();
        reader.file.close();
      }
    }),
  );
}

/** A change mostly copies the long lists, so they need not be in memory. */
function sparingMemory(reader: LogReader): ChangingLog {
  return Object.assign(handleOf(reader), {
    sizeOf: (sample: Pick<EvalSampleSummary, "id" | "epoch">) => reader.sampleSizes().get(keyOf(sample)) ?? 0,
    async reductions() {
      await reader.store.spill?.("reductions");
      return reader.reductions();
    },
    async keptOfSummaries<Kept>(keep: (summary: EvalSampleSummary) => Kept) {
      await reader.store.spill?.("summaries");
      return reader.keptOfSummaries(keep);
    },
  });
}

/** Copies a log into the format that `output` ends in. Samples keep their text, unless their shape is outdated. */
export function convertEvalLog(path: string | URL, output: string | URL): Promise<void> {
  return changeEvalLog(
    path,
    async (log, edit) => {
      // Inspect names a sample's lone `score` only when it reads a whole log, which it does not with a zip.
      if (log.header.version >= 2) return;
      for await (const sample of log.storedSamples()) edit.setSample(sample);
      edit.setHeader(log.header);
    },
    { output },
  );
}
