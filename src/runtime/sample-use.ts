import type { ModelEvent } from "../core/events.js";
import type { EvalSample } from "../core/log-format.js";
import type { ModelUsage } from "../core/model.js";
import type { TaskScope } from "../core/scope.js";
import { isResourceKey, type SampleUse } from "../gates/resources.js";
import { costOf } from "../models/calls/prices.js";

interface CachedCall {
  model: string;
  served: string;
  usage: ModelUsage;
  tier: unknown;
}

/** A sample's use, less the cost of its cached calls, which are priced only if a threshold asks. */
export interface MeteredSample extends SampleUse {
  cached: CachedCall[] | undefined;
  /** Its solvers called a model through us. */
  isSeen: boolean;
}

export function boundsResources(thresholds: object = {}): boolean {
  return Object.keys(thresholds).some(isResourceKey);
}

export function meter({
  events,
  model_usage,
  started_at = "",
  completed_at = "",
}: EvalSample): MeteredSample {
  const use: MeteredSample = {
    cost: 0,
    tokens: 0,
    latency: 0,
    cached: undefined,
    isSeen: false,
  };
  const solving: ModelEvent[] = [];
  let start: string | undefined;
  let end: string | undefined;
  for (const event of events) {
    if (event.event === "span_begin" && event.type === "solvers") start ??= event.timestamp;
    if (event.event === "span_begin" && event.type === "scorers") end ??= event.timestamp;
    if (event.event !== "model") continue;
    if (end === undefined) solving.push(event);
    const { model, cache, config, output } = event;
    const { usage } = output;
    if (usage === undefined) {
      // A scripted model has no counts and no entry in the totals, and a call that failed was not paid for.
      const isPaid = cache === "read" || (event.error === undefined && Object.hasOwn(model_usage, model));
      if (isPaid) use.cost = use.tokens = NaN;
      continue;
    }
    use.tokens += usage.total_tokens;
    if (cache === "read")
      (use.cached ??= []).push({ model, served: output.model, usage, tier: config.service_tier });
    else use.cost += usage.total_cost ?? NaN;
  }
  use.isSeen = solving.length > 0;
  use.latency = latencyOf(solving, Date.parse(start ?? started_at), Date.parse(end ?? completed_at));
  return use;
}

/**
 * The solvers' seconds as a lone user would meet them: their own work, and the longest chain of calls that waited for
 * each other. A call counts with the time that the model took, so neither the cache nor our queues move the result.
 */
function latencyOf(events: readonly ModelEvent[], start: number, end: number): number {
  let own = end - start;
  let busyUntil = start;
  let longestEnded = 0;
  let open: { ended: number; chain: number }[] = [];
  for (const { timestamp, completed, output, cache, working_time } of events) {
    const began = Date.parse(timestamp);
    const ended = Math.min(end, completed === undefined ? end : Date.parse(completed));
    own -= Math.max(0, ended - Math.max(began, busyUntil));
    busyUntil = Math.max(busyUntil, ended);
    for (const call of open) if (call.ended <= began) longestEnded = Math.max(longestEnded, call.chain);
    open = open.filter((call) => call.ended > began);
    const seconds = cache === "read" ? (output.time ?? NaN) : (working_time ?? (ended - began) / 1000);
    open.push({ ended, chain: longestEnded + seconds });
  }
  return own / 1000 + open.reduce((longest, { chain }) => Math.max(longest, chain), longestEnded);
}

/** What the samples would have taken without the cache. */
export function usesOf(samples: readonly MeteredSample[], { prices, model, roles }: TaskScope): SampleUse[] {
  // An app that calls its model by other means is not free.
  const unseen = samples.some(({ isSeen }) => isSeen) ? 0 : NaN;
  const servers = new Map([model, ...Object.values(roles)].map((one) => [one?.name, one?.baseURL]));
  const priceOf = ({ model: name, served, usage, tier }: CachedCall): number =>
    costOf(
      { ...usage, total_cost: undefined },
      { model: name, baseURL: servers.get(name), tier },
      prices,
      served,
    ) ?? NaN;
  return samples.map(({ cost, tokens, latency, cached = [] }) => ({
    cost: cached.reduce((sum, call) => sum + priceOf(call), cost + unseen),
    tokens: tokens + unseen,
    latency,
  }));
}
