import { errorMessage, SetupError, suggest } from "../core/errors.js";
import { asText, isRecord, MAX_NESTING } from "../core/json.js";
import { type AnySample, targetAsText } from "../core/sample.js";
import { checkSample } from "./check-sample.js";
import { LooseNames, plainName } from "./field-lookup.js";
import type { SourceRow } from "./identify.js";
import type { FieldsFunction } from "./record-options.js";
import type { FileRecord } from "./records.js";
import { userFault } from "./user-fault.js";

/** Calls the user's function on each record. It returns a sample, or a list of any number of them. */
export async function mapByFunction(
  records: readonly FileRecord[],
  fields: FieldsFunction,
): Promise<SourceRow[]> {
  const rows: SourceRow[] = [];
  const names = new LooseNames();
  const call = async ({ record, origin }: FileRecord): Promise<unknown[]> => {
    try {
      const result = await names.during(record, () => fields(record));
      return Array.isArray(result) ? result : [result];
    } catch (error) {
      throw userFault(origin, 'the "fields" function', error);
    }
  };
  let meansToHaveTargets = false;
  try {
    for (const entry of records) {
      for (const candidate of await call(entry)) {
        const sample = checkSample(candidate, entry.origin);
        meansToHaveTargets ||= Object.hasOwn(candidate as object, "target");
        if (entry.written !== undefined) refuseRespeltTarget(sample, entry);
        rows.push({ sample, origin: entry.origin });
      }
    }
  } catch (error) {
    const miss = describeMiss(records, names.missed);
    throw miss === undefined ? error : new SetupError(`${errorMessage(error)} ${miss}`, { cause: error });
  }
  // A field that a file lacks may be optional, but not when a target or the input's text was made from it.
  const isSpoilt = ({ sample }: SourceRow): boolean =>
    (meansToHaveTargets && sample.target === undefined) ||
    /\bundefined\b/.test(asText([sample.input, sample.target]));
  const miss = describeMiss(records, names.missed);
  if (miss !== undefined && rows[0] !== undefined && rows.every(isSpoilt)) {
    throw new SetupError(`${rows[0].origin}: every sample has an undefined part. ${miss}`);
  }
  return rows;
}

function describeMiss(records: readonly FileRecord[], missed: ReadonlySet<string>): string | undefined {
  if (missed.size === 0) return undefined;
  const keys = new Set<string>();
  for (const { record } of records)
    for (const key of isRecord(record) ? Object.keys(record) : []) keys.add(key);
  const known = new Set(Array.from(keys, plainName));
  const name = [...missed].find((candidate) => !known.has(plainName(candidate)));
  return name && `The "fields" function reads "${name}", which no record has. ${suggest(name, [...keys])}`;
}

/** A function is handed 12.5 where the file has 12.50, and only the user knows whether that matters. */
function refuseRespeltTarget({ target }: AnySample, { record, written, origin }: FileRecord): void {
  const pairs = [...leafPairs(record, written, MAX_NESTING)];
  for (const text of [targetAsText(target)].flat()) {
    const spellings = pairs.filter(([value]) => asText(value) === text).map(([, spelt]) => asText(spelt));
    if (spellings.length === 0 || spellings.includes(text)) continue;
    throw new SetupError(
      `${origin}: the target ${spellings[0]} would become ${text}. To keep its text, put it in quotes or name its ` +
        'field with { fields: { target: "…" } }. If it is a number, say so with a schema.',
    );
  }
}

function* leafPairs(value: unknown, twin: unknown, depth: number): Generator<[unknown, unknown]> {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) yield [value, twin];
  else if (depth > 0) {
    for (const [key, item] of Object.entries(value)) {
      yield* leafPairs(item, (twin as Record<string, unknown> | undefined)?.[key], depth - 1);
    }
  }
}
