import { describeValue, errorMessage, SetupError, suggest } from "../core/errors.js";
import { asText, isRecord } from "../core/json.js";
import { isChat } from "../core/messages.js";
import { checkSample } from "./check-sample.js";
import { findKey, LooseNames, plainName } from "./field-lookup.js";
import type { SourceRow } from "./identify.js";
import { mapByFunction } from "./map-by-function.js";
import { type FieldNames, pickFields } from "./pick-fields.js";
import type { RecordOptions } from "./record-options.js";
import type { FileRecord } from "./records.js";
import { applySchema } from "./schema.js";

/** Turns a file's records into samples. */
export async function mapRecords(given: readonly FileRecord[], options: RecordOptions): Promise<SourceRow[]> {
  const { fields = {}, schema } = options;
  const isByName = typeof fields !== "function";
  let records = given;
  if (schema !== undefined) {
    const typed: FileRecord[] = [];
    const names = new LooseNames();
    for (const entry of given) {
      const { record, origin } = entry;
      const parsed = await names.during(record, () => applySchema(schema, record, `${origin}: the record`));
      typed.push(isByName ? withOtherFields(parsed, entry) : { record: parsed, origin });
    }
    records = typed;
  }
  return isByName ? mapByName(records, fields) : mapByFunction(records, fields);
}

/** Fields that the schema does not mention stay, so that it cannot cost the samples their ids. */
function withOtherFields(typed: unknown, { record, written = record, origin }: FileRecord): FileRecord {
  if (!isRecord(typed) || !isRecord(record) || !isRecord(written)) return { record: typed, origin };
  const mentioned = new Map(Object.keys(typed).map((key) => [plainName(key), key]));
  const merged = { ...typed };
  const untyped: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(record)) {
    const typedKey = Object.hasOwn(typed, key) ? key : mentioned.get(plainName(key));
    if (typedKey === undefined) [merged[key], untyped[key]] = [value, written[key]];
    // A schema that turns a number into text sees 12.5 where the file has 12.50.
    else if (typeof value === "number" && typed[typedKey] === String(value))
      merged[typedKey] = asText(written[key]);
  }
  return { record: merged, written: untyped, origin };
}

function mapByName(records: readonly FileRecord[], fields: FieldNames): SourceRow[] {
  const picked = records.map(({ record, written = record, origin }) => {
    try {
      return { sample: pickFields(record, fields, written), origin };
    } catch (error) {
      throw new SetupError(`${origin}: ${errorMessage(error)}`);
    }
  });
  requireFields(records, fields);
  return picked.map(({ sample, origin }) => ({ sample: checkSample(sample, origin), origin }));
}

/** A name that no record has is a slip, which would otherwise read as a dataset without targets. */
function requireFields(records: readonly FileRecord[], fields: FieldNames): void {
  const [first] = records;
  if (first === undefined || !isRecord(first.record)) return;
  if (records.length === 1 && holdsLists(first.record, fields.input ?? "input")) {
    throw new SetupError(
      `${first.origin}: the file is one object that holds lists. Write a list of samples (in pandas, ` +
        'orient="records"), or return the samples from a "fields" function.',
    );
  }
  for (const [part, names] of Object.entries({ ...fields, input: fields.input ?? "input" })) {
    for (const field of [names ?? []].flat()) {
      if (records.some(({ record }) => isRecord(record) && findKey(record, field) !== undefined)) continue;
      throw new SetupError(
        `${first.origin}: no record has the field ${describeValue(field)}. ` +
          `${suggest(field, Object.keys(first.record))} Name it with { fields: { ${part}: "…" } }.`,
      );
    }
  }
}

/** Such as `{ "examples": [{…}] }`, or a table that was saved column by column. */
function holdsLists(record: Record<string, unknown>, input: string): boolean {
  const values = Object.values(record);
  if (values.some((value) => Array.isArray(value) && isChat(value.slice(0, 1)))) return false;
  if (findKey(record, input) === undefined)
    return values.some((value) => Array.isArray(value) && isRecord(value[0]));
  const isColumn = (value: unknown): boolean =>
    typeof value === "object" && value !== null && /^\d+$/.test(Object.keys(value)[0] ?? "");
  return values.every(isColumn);
}
