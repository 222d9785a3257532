import { now, secondsBetween } from "../clock.js";
import type { EventBody, ModelEvent, ToolEvent } from "../events.js";
import type { EvalLogHeader, EvalSample } from "../log-format.js";
import type { Place } from "../roster.js";
import type { Awaitable, SampleId } from "../sample.js";
import { currentScope } from "../scope.js";
import { shorten } from "../text.js";
import type { TracedRun } from "./trace-folders.js";
import type { ActionDetail, ActionOutcome, TraceRecord } from "./trace-format.js";
import { Tracer } from "./tracer.js";

const LONG_SECONDS = 1;
const NAME_LENGTH = 200;
const ALWAYS_WRITTEN = new Set(["run", "task", "model", "http", "retry"]);

/** What an action's OpenTelemetry span describes. It never reaches the trace file. */
export type Subject =
  | { call: EventBody<ModelEvent>; baseURL?: string; isEmbedding?: boolean }
  | { tool: EventBody<ToolEvent> }
  | { sample: EvalSample }
  | { header: EvalLogHeader };

/** An action's span in the user's OpenTelemetry SDK. */
export interface LiveSpan {
  within<Result>(work: () => Result): Result;
  end(): void;
}

export interface ActionOptions {
  /** These two are passed on to the actions within it. */
  place?: { task: string; sample?: SampleId; epoch?: number };
  startSpan?: (action: Action) => LiveSpan | undefined;
  subject?: Subject;
  detail?: ActionDetail;
}

let lastId = 0;

/** Something that a run may wait for. It is an entry in the trace and, with an SDK registered, a span. */
export class Action {
  readonly id = ++lastId;
  readonly startedAt = now();
  readonly kind: string;
  readonly name: string;
  readonly parent: Action | undefined;
  readonly place: ActionOptions["place"];
  readonly span: LiveSpan | undefined;
  subject: Subject | undefined;
  detail: ActionDetail | undefined;
  outcome: ActionOutcome | undefined;
  errorType: string | undefined;
  readonly #tracer: Tracer<Action>;
  readonly #entry: Place<Action>;
  readonly #startSpan: ActionOptions["startSpan"];
  #seconds: number | undefined;
  /** Open actions within it, at any depth. */
  #inside = 0;

  constructor(parent: Action | Tracer<Action>, kind: string, name: string, options?: ActionOptions) {
    this.parent = parent instanceof Action ? parent : undefined;
    this.#tracer = parent instanceof Action ? parent.#tracer : parent;
    this.kind = kind;
    this.name = name;
    this.place = options?.place ?? this.parent?.place;
    this.subject = options?.subject;
    this.detail = options?.detail;
    this.#startSpan = options?.startSpan ?? (this.parent && this.parent.#startSpan);
    this.span = this.#startSpan?.(this);
    for (let above = this.parent; above; above = above.parent) above.#inside++;
    this.#entry = this.#tracer.started(this);
  }

  /** Makes it the parent of the user's own OpenTelemetry spans in `work`. */
  within<Result>(work: () => Result): Result {
    return this.span === undefined ? work() : this.span.within(work);
  }

  /** Only the first ending counts. */
  end(outcome: ActionOutcome = "ok"): void {
    if (this.outcome !== undefined) return;
    this.outcome = outcome;
    this.#seconds = secondsBetween(this.startedAt);
    if (this.#inside > 0 && (this.kind === "sample" || this.parent === undefined)) this.#abandonInside();
    for (let above = this.parent; above; above = above.parent) above.#inside--;
    this.span?.end();
    const isNotable = outcome !== "ok" || this.#seconds >= LONG_SECONDS || ALWAYS_WRITTEN.has(this.kind);
    this.#tracer.ended(this.#entry, isNotable);
    // A worker may be stopped at any time after its task.
    if (this.parent === undefined) this.#tracer.flush();
  }

  fail(error: unknown): void {
    if (this.outcome !== undefined) return;
    if (currentScope()?.sample?.state.signal.aborted) return this.end("cancelled");
    const { code } = Object(error) as { code?: unknown };
    const className = error instanceof Error ? error.constructor.name : "Error";
    this.errorType = typeof code === "string" && /^[A-Z_]{3,40}$/.test(code) ? code : className;
    this.end("error");
  }

  toRecord(): TraceRecord {
    return {
      id: this.id,
      parent: this.parent?.id,
      kind: this.kind,
      name: shorten(this.name, NAME_LENGTH),
      task: this.place?.task,
      sample: this.place?.sample,
      epoch: this.place?.epoch,
      time: Math.round(this.startedAt),
      seconds: this.#seconds,
      outcome: this.outcome,
      error: this.errorType,
      detail: this.detail,
    };
  }

  #abandonInside(): void {
    for (const action of this.#tracer.open.toReversed()) {
      let above = action.parent;
      while (above !== undefined && above !== this) above = above.parent;
      if (above === this) action.end(this.outcome === "cancelled" ? "cancelled" : "abandoned");
    }
  }
}

export type TraceOwner = TracedRun & { isTraced: boolean };

const tracers = new Map<string, Tracer<Action>>();

/** Starts an action that is part of no other, such as a task. */
export function beginRoot(run: TraceOwner, kind: string, name: string, options?: ActionOptions): Action {
  let tracer = tracers.get(run.runId);
  if (tracer === undefined) {
    for (const [runId, earlier] of tracers) if (earlier.open.length === 0) tracers.delete(runId);
    tracers.set(run.runId, (tracer = new Tracer(run.isTraced ? run : undefined)));
  }
  return new Action(tracer, kind, name, options);
}

/** Datasets load before their task has a scope. */
const loading: Action[] = [];

/** Starts an action within the one that the calling code runs in. Outside a run there is none. */
export function beginAction(kind: string, name: string, options?: ActionOptions): Action | undefined {
  const scope = currentScope();
  const parent = scope === undefined ? loading.at(-1) : (scope.action ?? scope.task.action);
  return beginWithin(parent, kind, name, options);
}

export function beginWithin(
  parent: Action | undefined,
  kind: string,
  name: string,
  options?: ActionOptions,
): Action | undefined {
  return parent && new Action(parent, kind, name, options);
}

/** Ends `action` when `work` does, and as it does. */
export async function during<Result>(
  action: Action | undefined,
  work: () => Awaitable<Result>,
): Promise<Result> {
  try {
    const result = await (action === undefined ? work() : action.within(work));
    action?.end();
    return result;
  } catch (error) {
    action?.fail(error);
    throw error;
  }
}

/** Puts work that may be slow in the trace. `name` must hold no prompt and no key. */
export function traced<Result>(kind: string, name: string, work: () => Awaitable<Result>): Promise<Result> {
  return during(beginAction(kind, name), work);
}

/** Traces the reading of a task's dataset, with its downloads. */
export async function tracedLoad<Result>(
  run: TraceOwner,
  task: string,
  load: () => Awaitable<Result>,
): Promise<Result> {
  const action = beginRoot(run, "dataset", task, { place: { task } });
  loading.push(action);
  try {
    return await during(action, load);
  } finally {
    loading.splice(loading.indexOf(action), 1);
  }
}
