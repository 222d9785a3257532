import type { ChatCompletion, ChatCompletionMessage } from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";
import { isRecord } from "../../core/json.js";
import type { Content, ToolCall } from "../../core/messages.js";
import type { ModelOutput, ModelUsage, StopReason } from "../../core/model.js";
import { fromPromptLogprobs } from "./prompt-logprobs.js";
import { inclusiveUsage, toChoice, toLogprobs, toOutput, toToolCall } from "./reply.js";

/** OpenAI's message, with what other servers add to it. */
interface ReplyMessage extends Pick<ChatCompletionMessage, "refusal"> {
  content?: string | { type: string; text?: string }[] | null;
  reasoning?: unknown;
  reasoning_content?: unknown;
  reasoning_details?: unknown;
  tool_calls?:
    | { id?: string; function?: { name: string; arguments?: unknown }; extra_content?: unknown }[]
    | null;
}

interface Reply extends Pick<ChatCompletion, "model" | "usage"> {
  choices: (Pick<ChatCompletion.Choice, "logprobs"> & {
    message: ReplyMessage;
    finish_reason: string;
    error?: unknown;
  })[];
  prompt_logprobs?: unknown;
}

const STOP_REASONS = new Map<string, StopReason>([
  ["stop", "stop"],
  ["eos", "stop"],
  ["length", "max_tokens"],
  ["model_length", "model_length"],
  ["tool_calls", "tool_calls"],
  ["function_call", "tool_calls"],
  ["content_filter", "content_filter"],
]);

/** Reads a Chat Completions reply. Nothing, if it holds no finished completion. */
export function fromChatCompletion(completion: unknown, requestedModel: string): ModelOutput | undefined {
  const reply = (completion ?? {}) as Partial<Reply>;
  const model = reply.model || requestedModel;
  if (!Array.isArray(reply.choices) || reply.choices.length === 0) return undefined;
  // A server that fails part-way has already sent its 200, and reports the failure in the choice.
  if (!reply.choices.every((choice) => choice?.message && !choice.error && !wasDropped(choice)))
    return undefined;
  const promptLogprobs = fromPromptLogprobs(reply.prompt_logprobs);
  const choices = reply.choices.map(({ message, finish_reason, logprobs }) => {
    const { parts, toolCalls } = fromMessage(message);
    return toChoice(model, {
      parts,
      toolCalls,
      stop_reason: STOP_REASONS.get(finish_reason) ?? "unknown",
      logprobs: toLogprobs(logprobs?.content),
      prompt_logprobs: promptLogprobs,
    });
  });
  return toOutput(model, choices, reply.usage ? fromChatUsage(reply.usage) : undefined);
}

/** A choice with neither content nor a reason to stop is no answer of the model's, and must not be scored as one. */
export function wasDropped({
  finish_reason: reason,
  message,
}: {
  finish_reason?: unknown;
  message?: unknown;
}): boolean {
  if (reason) return reason === "error" || reason === "abort";
  if (!isRecord(message)) return false;
  const { content, refusal, tool_calls: calls } = message as Partial<ReplyMessage>;
  return !content && !refusal && !calls?.length;
}

function fromMessage(message: ReplyMessage): { parts: Content[]; toolCalls: ToolCall[] } {
  const { content, refusal, reasoning_details: details } = message;
  const parts: Content[] = [];
  const field = message.reasoning_content ? "reasoning_content" : "reasoning";
  const reasoning = typeof message[field] === "string" ? message[field] : "";
  const hasDetails = Array.isArray(details) && details.length > 0;
  if (reasoning !== "" || hasDetails) {
    parts.push({
      type: "reasoning",
      reasoning,
      internal: { api: "chat", field, details: hasDetails ? details : undefined },
    });
  }
  const text = Array.isArray(content)
    ? content.map((part) => part.text ?? "").join("")
    : String(content ?? "");
  parts.push(...splitThinking(text));
  if (refusal) parts.push({ type: "text", text: refusal, refusal: true });
  const toolCalls = (message.tool_calls ?? []).map(({ id, function: called, extra_content: extra }) => {
    const call = toToolCall(id, called?.name ?? "", called?.arguments);
    // Gemini signs its hidden reasoning on the call, and refuses the next turn without the signature.
    if (extra)
      parts.push({
        type: "reasoning",
        reasoning: "",
        redacted: true,
        internal: { api: "chat", call: call.id, extra },
      });
    return call;
  });
  return { parts, toolCalls };
}

/** Servers with no reasoning parser leave it at the head of the text, where a scorer would take it for the answer. */
function splitThinking(text: string): Content[] {
  const opening = /^\s*<think>/.exec(text);
  if (opening === null) return [{ type: "text", text }];
  const [reasoning = "", ...answer] = text.slice(opening[0].length).split("</think>");
  return [
    { type: "reasoning", reasoning: reasoning.trim(), internal: { api: "chat", field: "content" } },
    { type: "text", text: answer.join("</think>").trimStart() },
  ];
}

function fromChatUsage(usage: Partial<CompletionUsage>): ModelUsage {
  return inclusiveUsage({
    input: usage.prompt_tokens,
    output: usage.completion_tokens,
    total: usage.total_tokens,
    read: usage.prompt_tokens_details?.cached_tokens,
    written: usage.prompt_tokens_details?.cache_write_tokens,
    reasoning: usage.completion_tokens_details?.reasoning_tokens,
  });
}
