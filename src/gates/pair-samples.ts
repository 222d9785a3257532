import type { Unpaired } from "../core/comparison.js";
import { idKey } from "../metrics/maps.js";
import type { Snapshot, SnapshotSample } from "./snapshot.js";

export const EXAMPLES = 5;

export interface Pair {
  before: SnapshotSample;
  after: SnapshotSample;
}

/** Pairs by id and content, and then by content alone, since a new row renumbers the samples that have no ids. */
export function pairSamples(
  baseline: Pick<Snapshot, "samples">,
  candidate: Pick<Snapshot, "samples" | "shortfall">,
): { pairs: Pair[]; unpaired: Unpaired } {
  const free = new Map(baseline.samples.map((sample) => [idKey(sample.id), sample]));
  const pairs: Pair[] = [];
  const isLeft = (after: SnapshotSample, before: SnapshotSample | undefined): boolean => {
    if (before?.hash !== after.hash) return true;
    free.delete(idKey(before.id));
    pairs.push({ before, after });
    return false;
  };
  const moved = candidate.samples.filter((sample) => isLeft(sample, free.get(idKey(sample.id))));
  const byHash = Map.groupBy([...free.values()].toReversed(), ({ hash }) => hash);
  const left = moved.filter((sample) => isLeft(sample, byHash.get(sample.hash)?.pop()));
  const added = left.filter(({ id }) => !free.has(idKey(id)));
  const changed = left.filter(({ id }) => free.delete(idKey(id)));
  // A partial run cannot tell a sample that was removed from one that it left out.
  const removed = candidate.shortfall === undefined ? [...free.values()] : [];
  return { pairs, unpaired: { added: listed(added), removed: listed(removed), changed: listed(changed) } };
}

function listed(samples: readonly SnapshotSample[]): Unpaired["added"] {
  return { count: samples.length, examples: samples.slice(0, EXAMPLES).map(({ id }) => id) };
}

/** Means of the same epochs can differ by a rounding error, which is no flip. */
export const gap = (before: number, after: number): number =>
  Math.abs(after - before) <= 1e-12 * Math.abs(before) ? 0 : after - before;

/** A sample's number for a score, or NaN, and the share of its epochs that have none. */
export function scoreReader(
  score: string,
): Record<"valueOf" | "missingOf", (sample: SnapshotSample) => number> {
  const valueOf = ({ scores }: SnapshotSample): number =>
    Object.hasOwn(scores, score) ? (scores[score] as number) : NaN;
  return {
    valueOf,
    missingOf: (sample) => (Number.isNaN(valueOf(sample)) ? 1 : (sample.missing?.[score] ?? 0)),
  };
}
