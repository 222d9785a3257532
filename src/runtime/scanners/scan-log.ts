import type { ScanCount } from "../../core/findings.js";
import { optionsSchema, parseOptions } from "../../core/options.js";
import { expandSample } from "../../log/expand-sample.js";
import type { TaskPlan } from "../plan.js";
import { type Usage, withUsage } from "../rescore/afterwork.js";
import { eachSample } from "../rescore/each-sample.js";
import { changeInto, outputSchema } from "../rescore/output-path.js";
import { requireSamples } from "../rescore/revise.js";
import { keepingReplies, planRevisit, type RevisitOptions, revisitShape } from "../rescore/revisit.js";
import { scanSample } from "./scan-sample.js";
import { ScanTally, withScans } from "./scan-tally.js";
import { joinScanners, type Scanners, scannersSchema } from "./scanner.js";

export interface ScanOptions extends RevisitOptions {
  scanners: Scanners;
  /** Where to write the log. Default: over itself. */
  output?: string | URL;
}

export interface ScannedLog {
  location: string;
  scanners: ScanCount[];
  /** What the scanners' model calls took. */
  usage: Usage;
}

const scanSchema = optionsSchema({
  ...revisitShape,
  scanners: scannersSchema.refine(
    (scanners) => [scanners].flat().length > 0,
    "expected at least one scanner",
  ),
  output: outputSchema,
});

/** Runs scanners over a log's samples and stores their findings in it, in place of any that they had there. */
export function scanLog(path: string | URL, options: ScanOptions): Promise<ScannedLog> {
  return scanWith(path, options);
}

/** `plan` is the log's task as it is now, which brings its models. */
export async function scanWith(
  path: string | URL,
  options: ScanOptions,
  plan?: TaskPlan,
): Promise<ScannedLog> {
  parseOptions(scanSchema, options, "scanLog()");
  const scanners = joinScanners(options.scanners);
  return keepingReplies((keep) =>
    changeInto(path, options.output ?? path, async (log, change, location) => {
      requireSamples(log);
      const revisit = keep(log, planRevisit(log.header.eval, options, plan));
      const tally = new ScanTally();
      let usage: Usage = { model_usage: {}, role_usage: {} };
      await eachSample(log, revisit, async (stored) => {
        const sample = expandSample(stored);
        const scanned = await scanSample(sample, scanners, revisit.scope, revisit.signal);
        revisit.signal.throwIfAborted();
        change.replaceSample(stored, scanned.apply(stored));
        tally.add(scanned.apply(sample));
        usage = withUsage(usage, scanned.usage);
      });
      const counts = scanners.map(({ name }) => tally.count(name));
      change.setHeader(withScans({ ...log.header, stats: withUsage(log.header.stats, usage) }, counts));
      return { location, scanners: counts, usage };
    }),
  );
}
