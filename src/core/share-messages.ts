import type { ChatMessage } from "./messages.js";

type Fields = Record<string, unknown>;

/** `messages`, with each that equals the one in its place in `earlier` replaced by that one. */
export function shareMessages(
  messages: readonly ChatMessage[],
  earlier: readonly ChatMessage[],
): ChatMessage[] {
  return messages.map((message, index) => {
    const twin = earlier[index];
    return twin !== undefined && isSame(message, twin, 3) ? twin : message;
  });
}

/** Copies of a message differ only down to its parts, and this is far quicker than a deep comparison. */
function isSame(a: unknown, b: unknown, depth: number): boolean {
  if (a === b) return true;
  if (depth === 0 || typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  for (const key in a)
    if (!(key in b) || !isSame((a as Fields)[key], (b as Fields)[key], depth - 1)) return false;
  for (const key in b) if (!(key in a)) return false;
  return true;
}
