import { copyData } from "../core/copy-data.js";
import type { JsonChange } from "../core/events.js";
import { parseLogJson, stringifyLogJson } from "../core/json.js";
import type { ChatMessage } from "../core/messages.js";
import type { AnyState } from "../core/state.js";
import { transcript } from "../core/transcript.js";
import { listPatch, patchBetween, pointerTo } from "./json-patch.js";

const watchers = new WeakMap<AnyState, StateWatcher>();
/** By store, since an agent shares one with the agents that it calls. One that is not listed was empty. */
const loggedStores = new WeakMap<AnyState["store"], Map<string, string>>();

/** Logs what has changed in the store, in the current span. */
export function recordStore(state: AnyState): void {
  const before = loggedStores.get(state.store);
  if (before === undefined && state.store.size === 0) return;
  const store = storeAsJson(state);
  const changes = storeChanges(before ?? new Map<string, string>(), store);
  if (changes.length > 0) transcript().record({ event: "store", changes });
  loggedStores.set(state.store, store);
}

/** Takes the store's changes as logged, as where their events were restored with it. */
export function acceptStore(state: AnyState): void {
  loggedStores.set(state.store, storeAsJson(state));
}

/** A state's one watcher. Nested solvers share it, so each change is logged once, by the solver that made it. */
export function watcherOf(state: AnyState): StateWatcher {
  const watcher = watchers.get(state);
  // What an enclosing solver has done so far belongs in its own span.
  watcher?.record();
  return watcher ?? new StateWatcher(state);
}

/** A watcher refers to its state, so only a full collection would find that neither is in use. */
export function stopWatching(state: AnyState): void {
  watchers.delete(state);
}

/** Knows a state as it was last recorded. */
export class StateWatcher {
  readonly #state: AnyState;
  readonly #messages: ChatMessage[];
  #output: unknown;
  #modelOutput: unknown;

  constructor(state: AnyState) {
    this.#state = state;
    this.#messages = state.messages.map((message) => copyData(message));
    if (state.store.size > 0 && !loggedStores.has(state.store)) acceptStore(state);
    this.#noteOutput();
    watchers.set(state, this);
  }

  /** Whether the output was set, even to the same text by another call of the model. */
  hasNewOutput(): boolean {
    return !Object.is(this.#state.output, this.#output) || this.#state.modelOutput !== this.#modelOutput;
  }

  hasNewLastMessage(): boolean {
    const last = `/messages/${this.#state.messages.length - 1}`;
    return this.#messageChanges().some(({ op, path }) => op !== "remove" && path === last);
  }

  /** Logs what has changed since the last time. */
  record(): void {
    const stateChanges = this.#messageChanges();
    for (const change of stateChanges) {
      change.value = copyData(change.value);
      const added = change.op === "remove" ? [] : [change.value as ChatMessage];
      this.#messages.splice(Number(change.path.split("/")[2]), change.op === "add" ? 0 : 1, ...added);
    }
    if (stateChanges.length > 0) transcript().record({ event: "state", changes: stateChanges });
    recordStore(this.#state);
    this.#noteOutput();
  }

  #messageChanges(): JsonChange[] {
    return listPatch(this.#messages, this.#state.messages, "/messages");
  }

  #noteOutput(): void {
    this.#output = this.#state.output;
    this.#modelOutput = this.#state.modelOutput;
  }
}

function storeAsJson({ store }: AnyState): Map<string, string> {
  const stored = new Map<string, string>();
  for (const [key, value] of store as Map<unknown, unknown>) {
    if (value !== undefined) stored.set(String(key), stringifyLogJson(value));
  }
  return stored;
}

function storeChanges(before: Map<string, string>, after: Map<string, string>): JsonChange[] {
  const read = (json: string | undefined): unknown => (json === undefined ? undefined : parseLogJson(json));
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((key) => before.get(key) !== after.get(key))
    .flatMap((key) => patchBetween(read(before.get(key)), read(after.get(key)), pointerTo(key)));
}
