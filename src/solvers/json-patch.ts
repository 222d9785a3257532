import { isDeepStrictEqual } from "node:util";
import type { JsonChange } from "../core/events.js";
import { isRecord } from "../core/json.js";

export function pointerTo(key: string): string {
  return `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

function change(path: string, before: unknown, after: unknown): JsonChange {
  const op = before === undefined ? "add" : after === undefined ? "remove" : "replace";
  return { op, path, value: after ?? null, replaced: before ?? null };
}

/** The JSON Patch from one value to another. Adding to a list or an object logs only what was added. */
export function patchBetween(before: unknown, after: unknown, path: string): JsonChange[] {
  if (Array.isArray(before) && Array.isArray(after)) return listPatch(before, after, path, patchBetween);
  if (!isRecord(before) || !isRecord(after))
    return Object.is(before, after) ? [] : [change(path, before, after)];
  const [old, current] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...old.keys(), ...current.keys()])].flatMap((key) =>
    patchBetween(old.get(key), current.get(key), path + pointerTo(key)),
  );
}

/** Leaves out what the lists share at either end. `itemPatch` describes an item that changed in place. */
export function listPatch(
  before: readonly unknown[],
  after: readonly unknown[],
  path: string,
  itemPatch: typeof patchBetween = (old, item, at) =>
    isDeepStrictEqual(old, item) ? [] : [change(at, old, item)],
): JsonChange[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && isDeepStrictEqual(before[head], after[head])) head++;
  let tail = 0;
  while (head + tail < shorter && isDeepStrictEqual(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const [old, current] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const at = (offset: number): string => `${path}/${head + offset}`;
  const shift = old.length > 0 && current.length > old.length ? shiftOf(old, current) : 0;
  const changes: JsonChange[] = [];
  current.forEach((item, offset) => {
    for (const one of itemPatch(old[offset - shift], item, at(offset))) changes.push(one);
  });
  // Each removal moves the next item into the same place.
  for (const item of old.slice(current.length)) changes.push(change(at(current.length), item, undefined));
  return changes;
}

/** How many items came in front of the old ones, if those are all still there, as with an agent's system message. */
function shiftOf(old: readonly unknown[], current: readonly unknown[]): number {
  const shift = current.findIndex((item) => isDeepStrictEqual(item, old[0]));
  return shift > 0 && isDeepStrictEqual(old, current.slice(shift, shift + old.length)) ? shift : 0;
}
