import { randomUUID } from "node:crypto";
import { errorMessage } from "../../core/errors.js";
import { isRecord, MAX_NESTING, nestsTooDeeply } from "../../core/json.js";
import { type Content, type ContentText, messageText, type ToolCall } from "../../core/messages.js";
import type { Logprob, ModelChoice, ModelOutput, ModelUsage } from "../../core/model.js";

interface ChoiceParts extends Omit<ModelChoice, "message"> {
  parts: Content[];
  toolCalls: ToolCall[];
}

/** One form for every API's reply: lone plain text is a string, and a turn that calls tools stops for them. */
export function toChoice(model: string, choice: ChoiceParts): ModelChoice {
  const { parts: all, toolCalls, stop_reason, stop_details, logprobs, prompt_logprobs } = choice;
  const parts: Content[] = [];
  for (const part of all) {
    const last = parts.at(-1);
    // Citations split a sentence into several parts, between which no line break belongs.
    if (isPlainText(part) && isPlainText(last))
      parts[parts.length - 1] = { type: "text", text: last.text + part.text };
    else if (!isPlainText(part) || part.text !== "") parts.push(part);
  }
  const [first = { type: "text", text: "" }] = parts;
  const isPlain = parts.length <= 1 && isPlainText(first);
  const hasCalls = toolCalls.length > 0;
  return {
    message: {
      role: "assistant",
      content: isPlain ? first.text : parts,
      tool_calls: hasCalls ? toolCalls : undefined,
      source: "generate",
      model,
    },
    stop_reason: hasCalls && stop_reason === "stop" ? "tool_calls" : stop_reason,
    stop_details,
    logprobs,
    prompt_logprobs,
  };
}

function isPlainText(
  part: Content | undefined,
): part is ContentText & { refusal?: false; internal?: undefined } {
  return part?.type === "text" && !part.refusal && !part.internal;
}

export function toOutput(model: string, choices: ModelChoice[], usage: ModelUsage | undefined): ModelOutput {
  const [first] = choices;
  return { model, choices, completion: first ? messageText(first.message) : "", usage };
}

export function withTotal(usage: Omit<ModelUsage, "total_tokens"> & Partial<ModelUsage>): ModelUsage {
  const cached = (usage.input_tokens_cache_read ?? 0) + (usage.input_tokens_cache_write ?? 0);
  return { ...usage, total_tokens: usage.total_tokens ?? usage.input_tokens + cached + usage.output_tokens };
}

type Count = number | null | undefined;

/** For the APIs whose `input` includes the tokens read from and written to the prompt cache. */
export function inclusiveUsage(
  counts: Partial<Record<"input" | "output" | "total" | "read" | "written" | "reasoning", Count>>,
): ModelUsage {
  const input = counts.input ?? 0;
  return withTotal({
    input_tokens: Math.max(0, input - (counts.read ?? 0) - (counts.written ?? 0)),
    // Grok and Gemini bill reasoning as output, but count it only in the total.
    output_tokens: Math.max(counts.output ?? 0, counts.input && counts.total ? counts.total - input : 0),
    total_tokens: counts.total ?? undefined,
    input_tokens_cache_read: counts.read || undefined,
    input_tokens_cache_write: counts.written || undefined,
    reasoning_tokens: counts.reasoning || undefined,
  });
}

/** Arguments come as JSON text or as a value. Bad ones are the model's mistake, which it is told of, not an error. */
export function toToolCall(id: string | undefined, name: string, given: unknown): ToolCall {
  const call = { id: id || `call_${randomUUID().slice(0, 18)}`, function: name, arguments: {} };
  const failed = (problem: string): ToolCall => ({
    ...call,
    parse_error: `The arguments of ${name} ${problem}`,
  });
  let values = given;
  try {
    if (typeof given === "string") values = JSON.parse(given.trim() || "{}");
  } catch (error) {
    return failed(`are not JSON: ${errorMessage(error)}`);
  }
  values ??= {};
  if (!isRecord(values)) return failed("are not a JSON object.");
  return nestsTooDeeply(values)
    ? failed(`nest more than ${MAX_NESTING} levels deep.`)
    : { ...call, arguments: values };
}

export function toLogprobs(tokens: readonly Logprob[] | null | undefined): ModelChoice["logprobs"] {
  if (!tokens?.length) return undefined;
  const content = tokens.map(({ token, logprob, top_logprobs: top }) => ({
    token,
    logprob,
    top_logprobs: top?.length
      ? top.map((other) => ({ token: other.token, logprob: other.logprob }))
      : undefined,
  }));
  return { content };
}

/** What is not JSON stays text, for the error message. */
export function parseOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
