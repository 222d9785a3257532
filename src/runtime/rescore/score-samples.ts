import { describeValue } from "../../core/errors.js";
import type { EvalSample } from "../../core/log-format.js";
import type { ChangingLog } from "../../log/change-log.js";
import { expandSample } from "../../log/expand-sample.js";
import type { LogEditor } from "../../log/log-edit.js";
import { type Usage, withUsage } from "./afterwork.js";
import { eachSample } from "./each-sample.js";
import { scoreSample, type Scoring } from "./score-sample.js";
import type { ScoredSample } from "./scored-samples.js";

export interface ScoringCounts {
  /** Samples that were scored, and those that had errored and have no answer to score. */
  scored: number;
  skipped: number;
  /** Samples that a scorer failed on, where `allowErrors` allows any. They are unscored. */
  failed: number;
  /** Replaced scores that keep what people made of them. */
  keptEdits: number;
  /** What the scorers' model calls took. */
  usage: Usage;
}

interface Pass extends ScoringCounts {
  samples: ScoredSample[];
  firstError: string | undefined;
}

/** Scores each of a log's samples and writes it. Only what `keep` makes of it stays in memory. */
export async function scoreSamples(
  log: ChangingLog,
  change: LogEditor,
  scoring: Scoring & { width: number },
  keep: (sample: EvalSample) => ScoredSample,
): Promise<Pass> {
  const usage = { model_usage: {}, role_usage: {} };
  const pass: Pass = {
    samples: [],
    scored: 0,
    skipped: 0,
    failed: 0,
    keptEdits: 0,
    usage,
    firstError: undefined,
  };
  await eachSample(log, scoring, async (stored, position) => {
    let sample = expandSample(stored);
    const rescored = await scoreSample(sample, scoring);
    scoring.signal.throwIfAborted();
    if (rescored === undefined) pass.skipped++;
    else {
      change.replaceSample(stored, rescored.apply(stored));
      sample = rescored.apply(sample);
      pass.scored++;
      pass.keptEdits += rescored.keptEdits;
      pass.usage = withUsage(pass.usage, rescored.usage);
      if (rescored.error !== undefined && pass.failed++ === 0)
        pass.firstError = `sample ${describeValue(sample.id)}: ${rescored.error}`;
    }
    pass.samples[position] = keep(sample);
  });
  return pass;
}
