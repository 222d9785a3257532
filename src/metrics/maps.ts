import type { SampleId } from "../core/sample.js";

/** One key for the ids 7 and "7". It is the number, which a map finds several times sooner than fresh text. */
export function idKey(id: SampleId): SampleId {
  if (typeof id === "number") return id;
  const number = Number(id);
  return String(number) === id ? number : id;
}

/** How often each key occurs, in order of first appearance. */
export function countBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const item of items) {
    const key = keyOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

/** The map's value for the key, which is computed the first time. */
export function remembered<Key, Result>(known: Map<Key, Result>, key: Key, compute: () => Result): Result {
  if (!known.has(key)) known.set(key, compute());
  return known.get(key) as Result;
}
