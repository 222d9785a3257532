import { isRecord } from "../core/json.js";
import type { EvalSample } from "../core/log-format.js";
import { type ChatMessage, messageText } from "../core/messages.js";
import { gather, type Ranges } from "./message-pool.js";
import { upgradeEvent, upgradeMessage, upgradeOutput, upgradeScore, withoutNulls } from "./upgrade.js";

type Fields = Record<string, unknown>;

interface Pools {
  messages: unknown[];
  calls: unknown[];
}

/** A sample as a log holds it: fields may be left out, and repeated content is stored once. */
export interface StoredSample extends Partial<EvalSample> {
  id: EvalSample["id"];
  epoch: number;
  events_data?: Pools | null;
}

interface PooledEvent extends Fields {
  input_refs?: Ranges | null;
  call?: { request: Fields; call_refs?: Ranges | null; call_key?: string | null } | null;
}

const REFERENCE = /^(?:attachment|tc):\/\/(.+)$/s;

/** Enough for an agent's 7,000 turns. A few bytes of ranges could otherwise ask for any amount of memory. */
const MAX_POOLED_ITEMS = 100_000_000;

/**
 * Puts pooled messages and attachments back in place, and fills in the fields that a log may leave out. `stored`
 * does not change, but the two share their other parts.
 */
export function expandSample(stored: StoredSample): EvalSample {
  return expandCopy({ ...withoutNulls(stored) });
}

/** As `expandSample`, for a reader that has no use for the events, which are most of the work. */
export function expandWithoutEvents(stored: StoredSample): EvalSample {
  const copy = { ...withoutNulls(stored) };
  copy.events = [];
  delete copy.events_data;
  return expandCopy(copy);
}

/** Sets fields one by one, since spreading an object among other fields is several times slower. */
function expandCopy(copy: Fields): EvalSample {
  const attachments = (copy.attachments ?? {}) as Record<string, string>;
  copy.attachments = {};
  const sample = (Object.keys(attachments).length > 0 ? resolve(copy, attachments) : copy) as Fields;
  const {
    messages = [],
    events = [],
    events_data: pools,
    scores,
  } = sample as { messages?: Fields[]; events?: PooledEvent[]; events_data?: Pools } & Fields;
  delete sample.events_data;
  if (pools) checkPooledItems(events);
  sample.messages = messages.map(upgradeMessage);
  sample.output = expandOutput(sample.output);
  if (isRecord(scores)) {
    sample.scores = Object.fromEntries(
      Object.entries(scores).map(([name, score]) => [name, upgradeScore(score as Fields)]),
    );
  }
  sample.metadata ??= {};
  sample.store ??= {};
  sample.events = events.map((event) =>
    upgradeEvent(event.event === "model" ? expandCall(event, pools) : event),
  );
  sample.model_usage ??= {};
  sample.role_usage ??= {};
  return sample as unknown as EvalSample;
}

function expandOutput(stored: unknown): Fields {
  const output = upgradeOutput(stored);
  const message = output.choices[0]?.message as ChatMessage | undefined;
  output.completion ||= message ? messageText(message) : "";
  return output;
}

function expandCall(stored: PooledEvent, pools: Pools | undefined): Fields {
  const event = { ...stored };
  delete event.input_refs;
  event.output = expandOutput(event.output);
  if (stored.input_refs) event.input = gather(pools?.messages, stored.input_refs);
  if (event.call?.call_refs) {
    const { call_refs: ranges, call_key: key, ...call } = event.call;
    event.call = { ...call, request: { ...call.request, [key ?? "messages"]: gather(pools?.calls, ranges) } };
  }
  return event;
}

function checkPooledItems(events: readonly PooledEvent[]): void {
  let count = 0;
  for (const { input_refs: inputs, call } of events) {
    for (const ranges of [inputs, call?.call_refs])
      for (const [start, end] of ranges ?? []) count += start >= 0 && end >= start ? end - start : Infinity;
  }
  if (count > MAX_POOLED_ITEMS) throw new Error("a sample's model calls refer to over 100 million messages");
}

/** Copies only the objects and arrays that hold a reference. */
function resolve(value: unknown, attachments: Record<string, string>): unknown {
  if (typeof value === "string") {
    const key = REFERENCE.exec(value)?.[1];
    return key !== undefined && Object.hasOwn(attachments, key) ? attachments[key] : value;
  }
  if (typeof value !== "object" || value === null) return value;
  let copy: object | undefined;
  for (const field of Object.keys(value)) {
    const item = (value as Fields)[field];
    const resolved = resolve(item, attachments);
    if (Object.is(resolved, item)) continue;
    copy ??= Array.isArray(value) ? [...(value as unknown[])] : { ...value };
    (copy as Fields)[field] = resolved;
  }
  return copy ?? value;
}
