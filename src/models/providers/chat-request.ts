import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionContentPart,
  ChatCompletionCreateParamsNonStreaming,
  ChatCompletionMessageParam,
  ChatCompletionTool,
} from "openai/resources/chat/completions";
import { type AssistantMessage, type ChatMessage, type Content, messageText } from "../../core/messages.js";
import type { ToolInfo } from "../../core/model.js";
import type { ModelRequest } from "../provider.js";
import { mediaOf, textOf } from "./media.js";
import {
  onlyText,
  partsOf,
  resultParts,
  wantsLogprobs,
  withFields,
  withMediaAfterResults,
} from "./request.js";

/** Where servers that copy the API differ from each other. */
export interface ChatDialect {
  /** OpenAI's reasoning models refuse `max_tokens`, and some other servers know nothing else. */
  maxTokensField?: "max_completion_tokens";
  /** The fields in which the server takes its reasoning back. Default: whichever it came in. */
  reasoningFields?: readonly string[];
  /** Fields that replace or add to the standard ones. */
  ownFields?(model: string, request: ModelRequest): Record<string, unknown>;
}

type ChatRequest = ChatCompletionCreateParamsNonStreaming & { top_k?: number; prompt_logprobs?: number };

/** The request for OpenAI's Chat Completions API, which most other servers copy. */
export function toChatRequest(
  model: string,
  request: ModelRequest,
  isStreamed: boolean,
  dialect: ChatDialect,
): ChatCompletionCreateParamsNonStreaming {
  const { messages, tools, toolChoice, config } = request;
  const { responseSchema: format } = config;
  const logprobs = wantsLogprobs(config) || undefined;
  const hasOwnMaxTokens = dialect.maxTokensField !== undefined;
  const standard: ChatRequest = {
    model,
    messages: withMediaAfterResults(messages).map((message) => toChatMessage(message, dialect)),
    max_tokens: hasOwnMaxTokens ? undefined : config.maxTokens,
    max_completion_tokens: hasOwnMaxTokens ? config.maxTokens : undefined,
    temperature: config.temperature,
    top_p: config.topP,
    top_k: config.topK,
    prompt_logprobs: config.promptLogprobs,
    seed: config.seed,
    stop: config.stopSeqs,
    frequency_penalty: config.frequencyPenalty,
    presence_penalty: config.presencePenalty,
    logit_bias: config.logitBias,
    n: config.numChoices,
    logprobs,
    top_logprobs: logprobs && config.topLogprobs,
    reasoning_effort: config.reasoningEffort,
    verbosity: config.verbosity,
    response_format: format && {
      type: "json_schema",
      json_schema: {
        name: format.name,
        description: format.description,
        schema: format.json_schema,
        strict: format.strict,
      },
    },
  };
  if (tools.length > 0) {
    standard.tools = tools.map(toChatTool);
    standard.parallel_tool_calls = config.parallelToolCalls;
    standard.tool_choice =
      typeof toolChoice === "object"
        ? { type: "function", function: { name: toolChoice.name } }
        : toolChoice === "any"
          ? "required"
          : toolChoice;
  }
  if (isStreamed) Object.assign(standard, { stream: true, stream_options: { include_usage: true } });
  return withFields(withFields(standard, dialect.ownFields?.(model, request)), config.extraBody);
}

export function toChatTool({ name, description, parameters }: ToolInfo): ChatCompletionTool {
  return { type: "function", function: { name, description, parameters } };
}

function toChatMessage(message: ChatMessage, dialect: ChatDialect): ChatCompletionMessageParam {
  const { content } = message;
  switch (message.role) {
    case "system":
      return { role: "system", content: onlyText(message) };
    case "user":
      return { role: "user", content: typeof content === "string" ? content : content.flatMap(toChatPart) };
    case "assistant":
      return toChatAssistant(message, dialect);
    case "tool":
      return {
        role: "tool",
        tool_call_id: message.tool_call_id ?? "",
        content: messageText({ content: resultParts(message) }),
      };
  }
}

function toChatAssistant(
  message: AssistantMessage,
  { reasoningFields }: ChatDialect,
): ChatCompletionAssistantMessageParam {
  const fields: Record<string, unknown> = {};
  const callExtras = new Map<unknown, unknown>();
  const takes = (field: string): boolean => reasoningFields?.includes(field) ?? true;
  let content = onlyText(message);
  for (const part of partsOf(message)) {
    if (part.type !== "reasoning" || part.internal?.api !== "chat") continue;
    const { field, details, call, extra } = part.internal;
    if (extra && takes("extra_content")) callExtras.set(call, extra);
    else if (details && takes("reasoning_details")) fields.reasoning_details = details;
    else if (typeof field !== "string" || !takes(field)) continue;
    else if (field === "content") content = `<think>\n${part.reasoning}\n</think>\n\n${content}`;
    else fields[field] = part.reasoning;
  }
  const calls = message.tool_calls?.map(({ id, function: name, arguments: values }) => ({
    id,
    type: "function" as const,
    function: { name, arguments: JSON.stringify(values) },
    extra_content: callExtras.get(id),
  }));
  return { ...fields, role: "assistant", content, tool_calls: calls?.length ? calls : undefined };
}

function toChatPart(part: Content): ChatCompletionContentPart[] {
  switch (part.type) {
    case "text":
      return [{ type: "text", text: part.text }];
    case "image":
      return [{ type: "image_url", image_url: { url: mediaOf(part).url, detail: part.detail } }];
    case "document": {
      const media = mediaOf(part);
      const text = textOf(media);
      return [
        text === undefined
          ? { type: "file", file: { file_data: media.url, filename: media.filename } }
          : { type: "text", text },
      ];
    }
    case "reasoning":
      return [];
  }
}
