import { tmpdir } from "node:os";
import type { LoggedScore } from "../../core/events.js";
import type { EvalLogHeader, EvalReduction, EvalScore } from "../../core/log-format.js";
import type { SampleId } from "../../core/sample.js";
import type { ChangingLog } from "../../log/change-log.js";
import type { OpenLog } from "../../log/open-log.js";
import { reductionOf } from "../../log/reductions-json.js";
import { isSameJson } from "../../log/revise-json.js";
import { ScoreShelf } from "../../log/score-shelf.js";
import { upgradeScore } from "../../log/upgrade.js";
import { marksCustomCode } from "./logged-definitions.js";
import { agrees, isSameEntry, rebuiltResults } from "./rebuilt-results.js";
import { sampleKeeper, type ScoredSample } from "./scored-samples.js";

const NO_EDITS = Object.freeze([]);

interface Editing {
  log: OpenLog;
  /** In the order of the log's samples. */
  summaries: readonly ScoredSample[];
  reductions: readonly EvalReduction[] | undefined;
  name: string;
  id: SampleId;
}

/**
 * What the metrics of one score need of a log's samples. Transcripts are most of a log, so the summaries stand in for
 * all but the edited sample, provided that they give the logged results. If they lack what a metric reads, they do not.
 */
export async function scoresToEdit(editing: Editing): Promise<ScoredSample[]> {
  const { log, summaries, id, name } = editing;
  const keep = sampleKeeper((other) => other === name);
  const samples: ScoredSample[] = [];
  for (const summary of summaries) {
    const whole = String(summary.id) === String(id) ? await log.sample(id, summary.epoch) : undefined;
    samples.push(whole ? keep(whole) : summary);
  }
  if (givesLoggedResults(samples, editing)) return samples;
  samples.length = 0;
  for await (const sample of log.samples()) samples.push(keep(sample));
  return samples;
}

/** Each sample's scores as its summary has them, less the answers and explanations, which no built-in metric reads. */
export function summarisedSamples(log: ChangingLog): Promise<ScoredSample[]> {
  const shelf = new ScoreShelf(tmpdir());
  return log.keptOfSummaries(({ id, epoch, metadata, error, scores = {} }) => {
    for (const [name, { value, reason, metadata: own }] of Object.entries(scores))
      scores[name] = upgradeScore({
        value,
        reason,
        metadata: own,
        history: NO_EDITS,
      }) as unknown as LoggedScore;
    return { id, epoch, metadata, isErrored: error !== undefined, scores: shelf.scoresOf({ scores }) };
  });
}

function givesLoggedResults(
  samples: readonly ScoredSample[],
  { log, reductions = [], name }: Editing,
): boolean {
  const { header } = log;
  const logged = header.results?.scores.filter(({ scorer }) => scorer === name) ?? [];
  if (logged.length === 0 || mayMergeClusters(header, logged)) return false;
  try {
    const replayed = rebuiltResults({ header, name, before: samples, after: samples });
    return (
      logged.every((entry) =>
        hasSameMetrics(
          entry,
          replayed.scores.find((one) => isSameEntry(one, entry)),
        ),
      ) &&
      // A reduced score that is not in the log yet would be written with a summary's shortened texts.
      replayed.reductions.every((fresh) => {
        const rows = loggedRows(fresh, reductions);
        return fresh.samples.every(({ sample_id, value }) => isSameJson(rows.get(sample_id)?.value, value));
      })
    );
  } catch {
    return false;
  }
}

/** Inspect shortens a summary's metadata, and merged clusters do not show in an error that happens to be zero. */
function mayMergeClusters({ eval: spec }: EvalLogHeader, logged: readonly EvalScore[]): boolean {
  return !marksCustomCode(spec) && /"cluster":"/.test(JSON.stringify([logged, spec.scorers, spec.metrics]));
}

function hasSameMetrics(logged: EvalScore, replayed: EvalScore | undefined): boolean {
  return Object.entries(logged.metrics).every(([key, { value, metadata }]) => {
    const twin = replayed?.metrics[key];
    return twin !== undefined && !twin.metadata?.stale === !metadata?.stale && agrees(twin, value);
  });
}

export function loggedRows(
  fresh: EvalReduction,
  logged: readonly EvalReduction[] | undefined,
): Map<SampleId | undefined, EvalReduction["samples"][number]> {
  return new Map(reductionOf(fresh, logged)?.samples.map((row) => [row.sample_id, row]));
}
