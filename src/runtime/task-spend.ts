import type { ModelEvent } from "../core/events.js";
import { type EvalSample, sampleKey } from "../core/log-format.js";
import { addUsage, type ModelUsage, totalCost, type UsageByName } from "../core/model.js";
import { boundsResources, meter, type MeteredSample } from "./sample-use.js";

/** What a task's model calls came to. It counts every attempt, since every attempt was paid for. */
export class TaskSpend {
  readonly modelUsage: UsageByName = {};
  readonly roleUsage: UsageByName = {};
  /** In US dollars, of the calls that have a price. */
  cost = 0;
  calls = 0;
  cachedCalls = 0;
  retries = 0;
  /** The samples that were run again after an error. */
  retriedSamples = 0;
  /** A call that was paid for has no known price, so any total is too low. */
  hasUnpricedCalls = false;
  /** The model under test also judged its own answers. */
  isSelfGraded = false;

  /** These two are of the last attempt at each epoch of each sample. Only a threshold needs the first. */
  readonly samples: Map<string, MeteredSample> | undefined;
  readonly limitsHit = new Map<string, string>();

  constructor(thresholds: object | undefined) {
    this.samples = boundsResources(thresholds) ? new Map() : undefined;
  }

  add(sample: EvalSample, modelUnderTest: string): void {
    const { id, epoch, model_usage, role_usage, events, limit } = sample;
    this.samples?.set(sampleKey(id, epoch), meter(sample));
    if (limit) this.limitsHit.set(sampleKey(id, epoch), limit.type);
    else if (this.limitsHit.size > 0) this.limitsHit.delete(sampleKey(id, epoch));
    for (const name in model_usage) addUsage(this.modelUsage, name, model_usage[name] as ModelUsage);
    for (const name in role_usage) addUsage(this.roleUsage, name, role_usage[name] as ModelUsage);
    this.hasUnpricedCalls ||= totalCost(model_usage) === undefined;
    if (sample.error_retries?.length) this.retriedSamples++;
    let isScoring = false;
    let hasAnswered = false;
    const retried = sample.error_retries?.flatMap((retry) => retry.events ?? []) ?? [];
    for (const event of retried) if (event.event === "model") this.#count(event);
    for (const event of events) {
      if (event.event === "span_begin" && event.type === "scorers") isScoring = true;
      if (event.event !== "model") continue;
      this.#count(event);
      if (event.model !== modelUnderTest) continue;
      if (!isScoring) hasAnswered = true;
      else if (hasAnswered && event.role !== undefined) this.isSelfGraded = true;
    }
  }

  #count({ retries = 0, cache, output: { usage } }: ModelEvent): void {
    this.calls++;
    this.retries += retries;
    if (cache === "read") this.cachedCalls++;
    else if (usage?.total_cost !== undefined) this.cost += usage.total_cost;
  }
}
