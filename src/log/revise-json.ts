import { isRecord, parseLogJson, stringifyLogJson } from "../core/json.js";
import { jsonHoldsSecret } from "../core/redact.js";
import { fieldsOf, itemsOf } from "./json-cursor.js";
import { holdsNonFinite } from "./summary.js";

/** As `stringifyLogJson`, through the native serialiser wherever there is no NaN to keep. */
export function toJson(value: unknown): string {
  return stringifyLogJson(value ?? null, !holdsNonFinite(value));
}

/**
 * The JSON of `after`, in which each part that `json` has too keeps its text. Parsing and writing again would round
 * large integers, turn Python's floats such as 1.0 into its integers, and put keys that are numbers first.
 */
export function reviseJson(json: Buffer | undefined, after: unknown): string {
  return json === undefined ? toJson(after) : reviseParsed(json, parseLogJson(json.toString()), after);
}

/** As `reviseJson`, for a caller that has parsed `json` already. */
export function reviseParsed(json: Buffer, before: unknown, after: unknown): string {
  if (isSameJson(before, after)) return json.toString();
  if (isPlain(before) && isPlain(after))
    return rewritten(json, before, after) ?? reviseObject(json, before, after);
  if (Array.isArray(before) && Array.isArray(after))
    return rewritten(json, before, after) ?? reviseArray(json, before, after);
  return toJson(after);
}

/** A text that the native serialiser gives back has nothing to lose, and that is far quicker than finding its parts. */
function rewritten(json: Buffer, before: unknown, after: unknown): string | undefined {
  try {
    if (JSON.stringify(before) !== json.toString() || addsNonFinite(before, after)) return undefined;
    const text = JSON.stringify(after);
    return jsonHoldsSecret(text) ? undefined : text;
  } catch {
    // Such as for a BigInt, which `toJson` takes.
    return undefined;
  }
}

/** Passes over the parts that the two share. */
function addsNonFinite(before: unknown, after: unknown): boolean {
  if (before === after) return false;
  if (Array.isArray(before) && Array.isArray(after))
    return after.some((item, index) => addsNonFinite(before[index], item));
  if (!isPlain(before) || !isPlain(after)) return holdsNonFinite(after);
  for (const key in after) if (addsNonFinite(before[key], after[key])) return true;
  return false;
}

function reviseObject(json: Buffer, before: Record<string, unknown>, after: Record<string, unknown>): string {
  const fields = fieldsOf(json);
  const parts: string[] = [];
  for (const key of new Set([...fields.keys(), ...Object.keys(after)])) {
    if (!Object.hasOwn(after, key) || after[key] === undefined) continue;
    const field = fields.get(key);
    const text = field ? reviseParsed(field, before[key], after[key]) : toJson(after[key]);
    parts.push(`${JSON.stringify(key)}:${text}`);
  }
  return `{${parts.join(",")}}`;
}

function reviseArray(json: Buffer, before: unknown[], after: unknown[]): string {
  const items = [...itemsOf(json)];
  let start = 0;
  while (start < before.length && isSameJson(before[start], after[start])) start++;
  // Past the first change, an item may have moved. Equal ones are used up in their order.
  const places = new Map<string, number[]>();
  for (let index = before.length - 1; index >= start; index--) {
    const content = stringifyLogJson(before[index], true);
    if (places.get(content)?.push(index) === undefined) places.set(content, [index]);
  }
  const parts = Array.from(after, (item, index) => {
    if (index < start) return String(items[index]);
    const place = places.get(stringifyLogJson(item, true))?.pop() ?? index;
    const old = items[place];
    return old ? reviseParsed(old, before[place], item) : toJson(item);
  });
  return `[${parts.join(",")}]`;
}

function isPlain(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !("toJSON" in value && typeof value.toJSON === "function");
}

/** A field that is undefined counts as absent, and the order of keys does not count. */
export function isSameJson(one: unknown, other: unknown): boolean {
  if (Object.is(one, other)) return true;
  if (Array.isArray(one)) {
    return (
      Array.isArray(other) &&
      one.length === other.length &&
      one.every((item, index) => isSameJson(item, other[index]))
    );
  }
  if (!isPlain(one) || !isPlain(other)) return false;
  for (const key in one) if (!isSameJson(one[key], other[key])) return false;
  for (const key in other) if (other[key] !== undefined && !Object.hasOwn(one, key)) return false;
  return true;
}
