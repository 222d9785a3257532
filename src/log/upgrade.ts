// Brings the shapes that older versions of Inspect wrote up to date, as Inspect does when it reads them.
import { isRecord } from "../core/json.js";
import { type EvalLogHeader, LOG_VERSION } from "../core/log-format.js";

type Fields = Record<string, unknown>;

/** The format's null and a missing field mean the same. */
export function withoutNulls<Holder extends object>(holder: Holder): Holder {
  for (const key in holder) {
    if (holder[key] === null)
      return Object.fromEntries(Object.entries(holder).filter(([, value]) => value !== null)) as Holder;
  }
  return holder;
}

const fieldsIn = (value: unknown): Fields => (isRecord(value) ? withoutNulls(value) : {});

export function upgradeHeader(stored: unknown): EvalLogHeader {
  const header = fieldsIn(stored);
  if (!isRecord(header.eval)) throw new Error('it has no header: "eval" is missing');
  if (Number(header.version) > LOG_VERSION) {
    throw new Error(`it has format version ${String(header.version)}. Upgrade vitest-assay to read it`);
  }
  const plan = fieldsIn(header.plan);
  const steps = Array.isArray(plan.steps) ? plan.steps.map(fieldsIn) : [];
  const stats = {
    started_at: "",
    completed_at: "",
    model_usage: {},
    role_usage: {},
    connection_limit_history: [],
  };
  const spec = upgradeSpec(fieldsIn(header.eval));
  return {
    version: LOG_VERSION,
    status: "started",
    invalidated: false,
    tags: spec.tags ?? [],
    metadata: spec.metadata ?? {},
    ...header,
    eval: spec,
    plan: {
      name: "plan",
      config: {},
      ...plan,
      steps: steps.map((step) => ({ params: {}, params_passed: step.params ?? {}, ...step })),
    },
    ...(isRecord(header.results) && { results: upgradeResults(fieldsIn(header.results)) }),
    stats: { ...stats, ...fieldsIn(header.stats) },
  } as unknown as EvalLogHeader;
}

function upgradeSpec(spec: Fields): Fields {
  const config = fieldsIn(spec.config);
  return {
    run_id: "",
    task_id: "",
    task_version: 0,
    task_attribs: {},
    task_args: {},
    task_args_passed: spec.task_args ?? {},
    dataset: {},
    model_generate_config: {},
    model_args: {},
    packages: {},
    ...upgradeSandbox(spec),
    config: config.max_messages ? { ...config, message_limit: config.max_messages } : config,
  };
}

function upgradeResults({ scorer, metrics, sample_reductions: _reductions, ...results }: Fields): Fields {
  const only = isRecord(scorer)
    ? [{ ...scorer, scorer: scorer.name, metrics: metrics ?? scorer.metrics }]
    : [];
  const scores = (Array.isArray(results.scores) ? results.scores : only).map(fieldsIn);
  return {
    total_samples: 0,
    completed_samples: 0,
    ...results,
    scores: scores.map((score) => ({ params: {}, metrics: {}, ...score })),
  };
}

/** Where the reductions were before they had a place of their own. */
export function reductionsInHeader(stored: unknown): unknown {
  return fieldsIn(fieldsIn(stored).results).sample_reductions;
}

function upgradeSandbox(holder: Fields): Fields {
  if (!Array.isArray(holder.sandbox)) return holder;
  const [type, config] = holder.sandbox as unknown[];
  return { ...holder, sandbox: withoutNulls({ type, config }) };
}

/** Gives back `stored` itself if it has today's fields. Those inside events are left to `expandSample`. */
export function upgradeSample(stored: Fields, header: EvalLogHeader): Fields {
  if (!("score" in stored || "transcript" in stored)) return upgradeSandbox(stored);
  const { score, transcript, ...sample } = stored;
  if (isRecord(score)) sample.scores = { [header.results?.scores[0]?.name ?? "score"]: score };
  if (isRecord(transcript))
    Object.assign(sample, { events: transcript.events, attachments: transcript.content });
  return upgradeSandbox(sample);
}

export function upgradeScore(score: Fields): Fields {
  const reason = score.reason ?? fieldsIn(score.metadata).unscored_reason;
  if (reason === score.reason && score.history && (score.value ?? null) !== null) return score;
  return { value: NaN, history: [], ...withoutNulls(score), ...(reason !== undefined && { reason }) };
}

export function upgradeMessage(message: Fields): Fields {
  return message.tool_error
    ? { ...message, error: { type: "unknown", message: message.tool_error } }
    : message;
}

/** Always a copy. */
export function upgradeOutput(stored: unknown): Fields & { choices: Fields[] } {
  const output = { ...fieldsIn(stored) } as Fields & { choices: Fields[] };
  output.model ??= "";
  output.choices = (output.choices ?? []).map((choice) =>
    choice.stop_reason === "length" ? { ...choice, stop_reason: "max_tokens" } : choice,
  );
  return output;
}

export function upgradeEvent(stored: Fields): Fields {
  const event = stored.working_start === undefined ? { ...stored, working_start: 0 } : stored;
  if (event.event === "score" && isRecord(event.score)) return { ...event, score: upgradeScore(event.score) };
  if (event.event !== "logger" || !isRecord(event.message)) return event;
  const isOldLevel = event.message.level === "tools" || event.message.level === "sandbox";
  return isOldLevel ? { ...event, message: { ...event.message, level: "trace" } } : event;
}
