import { AssayError, SetupError } from "../../core/errors.js";
import { isRecord } from "../../core/json.js";
import {
  type ChatMessage,
  type Content,
  type ContentDocument,
  type ContentImage,
  messageText,
  type ToolMessage,
} from "../../core/messages.js";
import type { GenerateConfig } from "../../core/model.js";
import type { ModelRequest } from "../provider.js";

export type OptionName = keyof GenerateConfig;

export const DEFAULT_TIMEOUT_SECONDS = 600;

/** The first of these options that is asked for. */
export function optionAmong(config: GenerateConfig, names: readonly OptionName[]): OptionName | undefined {
  return names.find((name) => {
    const value = config[name];
    if (name === "numChoices") return value !== undefined && value !== 1;
    // Every other `false` asks for what a provider without the option does anyway.
    if (value === "auto" && name === "cachePrompt") return false;
    return value !== undefined && (value !== false || name === "parallelToolCalls");
  });
}

/** Dropping an option would measure something other than what the log says. */
export function refuseOptions(model: string, config: GenerateConfig, names: readonly OptionName[]): void {
  const name = optionAmong(config, names);
  if (name === undefined) return;
  const passage = names.includes("extraBody") ? "providerOptions" : "extraBody";
  const advice =
    name === "batch"
      ? "Only openai/ and anthropic/ have it"
      : `Fields of the provider's own go in "${passage}"`;
  throw new SetupError(`${model} cannot honour the option "${name}". ${advice}.`);
}

export function wantsLogprobs(config: GenerateConfig): boolean {
  return config.logprobs ?? config.topLogprobs !== undefined;
}

const LONG_REPLY_TOKENS = 16_384;

/** Proxies drop a connection that is silent for minutes, as one is while a long reply is written. */
export function wantsStream(config: GenerateConfig): boolean {
  const { stream, maxTokens = 0, reasoningTokens = 0 } = config;
  return stream ?? (Math.max(maxTokens, reasoningTokens) > LONG_REPLY_TOKENS || reasonsAtLength(config));
}

export function reasonsAtLength({ reasoningEffort: effort }: GenerateConfig): boolean {
  return effort === "high" || effort === "xhigh" || effort === "max";
}

/** A conversation that goes on is read again. Writing to the cache costs extra, and would be wasted on a lone question. */
export function cachesConversation({
  config: { cachePrompt = "auto" },
  tools,
  messages,
}: ModelRequest): boolean {
  if (cachePrompt !== "auto") return cachePrompt;
  return (
    tools.length > 0 || messages.some(({ role, source }) => role === "assistant" && source === "generate")
  );
}

/** Joins objects one level down, so that a field added to `reasoning` keeps the effort that is already there. */
export function withFields<Body extends object>(
  body: Body,
  fields: Record<string, unknown> | undefined,
): Body {
  if (fields === undefined) return body;
  const joined = Object.entries(fields).map(([name, value]) => {
    const own = (body as Record<string, unknown>)[name];
    const isSameKind = isRecord(own) && isRecord(value) && (value.type ?? own.type) === own.type;
    return [name, isSameKind ? { ...own, ...value } : value];
  });
  return { ...body, ...Object.fromEntries(joined) };
}

export function partsOf({ content }: Pick<ChatMessage, "content">): Content[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function isMedia(part: Content): part is ContentImage | ContentDocument {
  return part.type === "image" || part.type === "document";
}

/** What a model is shown of a tool's result. */
export function resultParts(message: ToolMessage): Content[] {
  return message.error ? [{ type: "text", text: `Error: ${message.error.message}` }] : partsOf(message);
}

/** The text of a message in which APIs take nothing else. */
export function onlyText(message: ChatMessage): string {
  if (typeof message.content !== "string" && message.content.some(isMedia)) {
    throw new AssayError(
      `This model takes no image or document in the ${message.role} role. Put it in a user message.`,
    );
  }
  return messageText(message);
}

/** For APIs whose tool messages hold only text. Nothing may come between one turn's results, so the media follow them. */
export function withMediaAfterResults(messages: readonly ChatMessage[]): ChatMessage[] {
  const ordered: ChatMessage[] = [];
  const media: Content[] = [];
  messages.forEach((message, index) => {
    ordered.push(message);
    if (message.role !== "tool") return;
    media.push(...resultParts(message).filter(isMedia));
    if (media.length > 0 && messages[index + 1]?.role !== "tool")
      ordered.push({ role: "user", content: media.splice(0) });
  });
  return ordered;
}
