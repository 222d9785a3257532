import { existsSync, statSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { now, timestamp } from "../core/clock.js";
import { SetupError, suggest } from "../core/errors.js";
import { displayPath } from "../core/read-text.js";
import { databaseFiles, removeDatabase } from "../core/sqlite.js";
import { countOf, excerpt, formatCount } from "../core/text.js";
import { asNumber } from "../core/variables.js";
import { cachePath, CacheStore, DAY, UnreadableCacheError } from "../models/calls/cache-store.js";
import { readCacheFile, writeCacheFile } from "./cache-file.js";
import { formatBytes, type Report, reports, table } from "./output.js";

interface Choice {
  root: string;
  model?: string;
}

const MODEL_OPTION = ["--model <name>", "only this model's replies"] as const;

export function addCacheCommands(program: Command): void {
  const cache = program.command("cache").description("look after the cache of model replies");
  reports(
    cache
      .command("list")
      .description("count each model's replies")
      .option(...MODEL_OPTION),
    list,
  );
  reports(cache.command("size").description("show the space that the cache takes"), size);
  reports(
    cache
      .command("prune")
      .description("delete the replies that have expired")
      .option("--older-than <days>", "delete by age instead", parseDays)
      .option(...MODEL_OPTION),
    prune,
  );
  reports(
    cache
      .command("clear")
      .description("delete all replies")
      .option(...MODEL_OPTION),
    clear,
  );
  reports(
    cache
      .command("export <file>")
      .description("write the replies to a JSON Lines file")
      .option(...MODEL_OPTION),
    exportTo,
  );
  reports(cache.command("import <file>").description("add the replies in an exported file"), importFrom);
}

function parseDays(text: string): number {
  const days = asNumber(text);
  if (typeof days !== "number") throw new InvalidArgumentError("Expected a number of days, such as 30.");
  return days;
}

/** Gives `undefined` where there is no cache, and does not make one. */
function withCache<Result>(
  { root, model }: Choice,
  use: (store: CacheStore) => Result,
  { create = false } = {},
): Result | undefined {
  if (!create && !existsSync(cachePath(root))) return undefined;
  const store = new CacheStore(root);
  try {
    const models = model === undefined ? [] : store.totals({}).map((totals) => totals.model);
    if (model !== undefined && !models.includes(model))
      throw new SetupError(`The cache has no replies from "${model}". ${suggest(model, models)}`);
    return use(store);
  } finally {
    store.close();
  }
}

const replies = (count: number): string => countOf(count, "cached call");

function list(choice: Choice): Report {
  const totals = withCache(choice, (store) => store.totals({ model: choice.model })) ?? [];
  const data = totals.map((row) => ({ ...row, newest: timestamp(row.newest) }));
  if (data.length === 0) return { data, text: `No cached calls in ${displayPath(cachePath(choice.root))}.` };
  const rows = data.map(({ model, entries, expired, bytes, newest }) => [
    excerpt(model, 100),
    formatCount(entries),
    formatCount(expired),
    formatBytes(bytes),
    newest.slice(0, 10),
  ]);
  return { data, text: table([["model", "calls", "expired", "size", "newest"], ...rows]) };
}

function size({ root }: Choice): Report {
  const totals = withCache({ root }, (store) => store.totals({})) ?? [];
  const entries = totals.reduce((sum, row) => sum + row.entries, 0);
  const bytes = databaseFiles(cachePath(root)).reduce(
    (sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0),
    0,
  );
  const path = cachePath(root);
  return {
    data: { path, entries, bytes },
    text: `${formatBytes(bytes)} for ${replies(entries)} in ${displayPath(path)}`,
  };
}

function removal(removed = 0): Report {
  return { data: { removed }, text: `Deleted ${replies(removed)}.` };
}

function prune({ olderThan, ...choice }: Choice & { olderThan?: number }): Report {
  const age = olderThan === undefined ? { expiresBefore: now() } : { createdBefore: now() - olderThan * DAY };
  return removal(withCache(choice, (store) => store.remove({ model: choice.model, ...age })));
}

function clear(choice: Choice): Report {
  try {
    // Rows and not the file, which a run in watch mode may have open.
    return removal(withCache(choice, (store) => store.remove({ model: choice.model })));
  } catch (error) {
    if (!(error instanceof UnreadableCacheError) || choice.model !== undefined) throw error;
    removeDatabase(cachePath(choice.root));
    return { data: { removed: null }, text: "Deleted a cache that could not be read." };
  }
}

function exportTo(choice: Choice, file: string): Report {
  const exported =
    withCache(choice, (store) => writeCacheFile(file, store.entries({ model: choice.model }))) ??
    writeCacheFile(file, []);
  return { data: { exported }, text: `Wrote ${replies(exported)} to ${file}.` };
}

async function importFrom(choice: Choice, file: string): Promise<Report> {
  const entries = await readCacheFile(file);
  const imported = withCache(choice, (store) => store.merge(entries), { create: true }) ?? 0;
  const present = entries.length - imported;
  const note = present > 0 ? ` The cache already had ${formatCount(present)}.` : "";
  return { data: { imported, present }, text: `Imported ${replies(imported)}.${note}` };
}
