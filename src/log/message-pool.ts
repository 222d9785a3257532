import type { TranscriptEvent } from "../core/events.js";
import { stringifyLogJson } from "../core/json.js";
import type { ChatMessage } from "../core/messages.js";

/** Half-open ranges of a pool, to be joined in order. */
export type Ranges = [start: number, end: number][];

/** Holds a conversation's messages once. An agent sends its whole history every turn, which would fill a log. */
export class MessagePool {
  readonly messages: ChatMessage[] = [];
  readonly #contents: string[] = [];
  readonly #byIdentity = new WeakMap<ChatMessage, number>();
  readonly #byContent = new Map<string, number>();

  /** The messages must not change afterwards. */
  add(messages: readonly ChatMessage[]): Ranges {
    const ranges: Ranges = [];
    for (const message of messages) {
      const last = ranges.at(-1);
      // An agent's history repeats the pool, which is far quicker to see than to look up.
      if (last !== undefined && this.messages[last[1]] === message) {
        last[1]++;
        continue;
      }
      const index = this.#byIdentity.get(message) ?? this.#place(message, last?.[1] ?? 0);
      if (last?.[1] === index) last[1]++;
      else ranges.push([index, index + 1]);
    }
    return ranges;
  }

  append(message: ChatMessage, content = stringifyLogJson(message, true)): number {
    const index = this.messages.push(message) - 1;
    this.#contents.push(content);
    if (!this.#byContent.has(content)) this.#byContent.set(content, index);
    return index;
  }

  condense(event: TranscriptEvent): TranscriptEvent & { input_refs?: Ranges } {
    return event.event === "model" ? { ...event, input: [], input_refs: this.add(event.input) } : event;
  }

  /** `next` is the index that would continue the current range. */
  #place(message: ChatMessage, next: number): number {
    const content = stringifyLogJson(message, true);
    let index = this.#contents[next] === content ? next : this.#byContent.get(content);
    // Pointing back at a repeat would split every later call's range, and a stuck agent repeats itself each turn.
    if (index === undefined || (index < next && next === this.messages.length))
      index = this.append(message, content);
    this.#byIdentity.set(message, index);
    return index;
  }
}

export function gather<Item>(pool: readonly Item[] | undefined, ranges: Ranges): Item[] {
  const parts = ranges.map(([start, end]) => pool?.slice(start, end) ?? []);
  // An agent's call has one range, and `flat` copies many times more slowly than `slice`.
  return parts.length === 1 ? (parts[0] as Item[]) : parts.flat();
}
