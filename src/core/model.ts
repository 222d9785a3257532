import type { AssistantMessage, ChatMessage } from "./messages.js";

export interface ModelUsage {
  /** Does not count tokens read from or written to the provider's prompt cache. */
  input_tokens: number;
  output_tokens: number;
  total_tokens: number;
  input_tokens_cache_read?: number;
  input_tokens_cache_write?: number;
  reasoning_tokens?: number;
  /** In US dollars. Absent where the price is unknown. */
  total_cost?: number;
}

export const STOP_REASONS = [
  "stop",
  "max_tokens",
  "model_length",
  "tool_calls",
  "content_filter",
  "unknown",
] as const;
export type StopReason = (typeof STOP_REASONS)[number];

export interface Logprob {
  token: string;
  logprob: number;
  top_logprobs?: { token: string; logprob: number }[];
}

export interface ModelChoice {
  message: AssistantMessage;
  stop_reason: StopReason;
  /** What the provider said of a refusal or a full context window. */
  stop_details?: { type?: string; category?: string; explanation?: string };
  logprobs?: { content: Logprob[] };
  prompt_logprobs?: { content: Logprob[] };
}

export interface ModelOutput {
  model: string;
  choices: ModelChoice[];
  /** The text of the first choice. */
  completion: string;
  usage?: ModelUsage;
  /** Seconds that the call took. */
  time?: number;
}

export interface ResponseSchema {
  name: string;
  json_schema: Record<string, unknown>;
  description?: string;
  strict?: boolean;
}

export interface BatchConfig {
  /** A batch is sent once this many requests wait. Default: as many as the provider takes. */
  size?: number;
  /** Seconds without a new request after which a smaller batch is sent. Default: 5. */
  sendDelay?: number;
  /** Seconds between checks on a batch. Default: 15. */
  tick?: number;
}

export interface GenerateConfig {
  maxTokens?: number;
  temperature?: number;
  topP?: number;
  topK?: number;
  seed?: number;
  stopSeqs?: string[];
  frequencyPenalty?: number;
  presencePenalty?: number;
  /** From token id to a bias between -100 and 100. */
  logitBias?: Record<string, number>;
  /** How many replies to draw. The first is the completion. */
  numChoices?: number;
  /** False allows one tool call a turn. */
  parallelToolCalls?: boolean;
  reasoningEffort?: "none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";
  /** A budget for reasoning, where a model takes one in place of an effort. */
  reasoningTokens?: number;
  /** Asks for a readable summary of hidden reasoning. */
  reasoningSummary?: "auto" | "concise" | "detailed";
  verbosity?: "low" | "medium" | "high";
  /** Whether to mark the prompt for the provider's cache, where that must be asked for. Default: "auto". */
  cachePrompt?: "auto" | boolean;
  /** Whether the reply is streamed. Default: where it may be long. It is returned whole either way. */
  stream?: boolean;
  /** Sends requests through the provider's batch API: half the price, and up to a day's wait. A number is the size. */
  batch?: boolean | number | BatchConfig;
  /** Asks for the log probability of each token of the reply. */
  logprobs?: boolean;
  topLogprobs?: number;
  /** Asks for the log probabilities of the prompt's tokens, with 1 to 20 alternatives each. Few servers have them. */
  promptLogprobs?: number;
  /** Makes the reply JSON that fits a JSON Schema. */
  responseSchema?: ResponseSchema;
  /** An AI SDK model's own options, by provider: `{ google: { safetySettings } }`. */
  providerOptions?: Record<string, Record<string, unknown>>;
  /** Fields added to the request's body as they are. */
  extraBody?: Record<string, unknown>;
  /** Headers added to the request. They are never logged. */
  extraHeaders?: Record<string, string>;
  /** Further attempts after a rate limit, a server error or a lost connection. Default: 5. */
  maxRetries?: number;
  /** Seconds that one attempt may take. Default: 600. */
  timeout?: number;
}

/** A tool as a model is told of it. */
export interface ToolInfo {
  name: string;
  description: string;
  /** A JSON Schema of type "object". */
  parameters: Record<string, unknown>;
}

export type ToolChoice = "auto" | "any" | "none" | { name: string };

export interface GenerateOptions {
  tools?: readonly ToolInfo[];
  /** Default: "auto" if there are tools. */
  toolChoice?: ToolChoice;
  config?: GenerateConfig;
  /** Default: the running sample's signal. */
  signal?: AbortSignal;
}

export interface Model {
  /** `provider/name`, as it is logged. */
  readonly name: string;
  /** Where requests go, without credentials. */
  readonly baseURL?: string;
  readonly config: GenerateConfig;
  /** Calls the model. Inside a sample, the call is recorded in the transcript and its tokens are counted. */
  generate(input: string | readonly ChatMessage[], options?: GenerateOptions): Promise<ModelOutput>;
  /** One vector for each text. */
  embed(texts: readonly string[], options?: Pick<GenerateOptions, "signal">): Promise<number[][]>;
  /** Throws if a call could not succeed, as when the key is missing. Makes no request. */
  check(): void;
  /** The same model with further settings, or playing a role. */
  with(settings: { config?: GenerateConfig; role?: string }): Model;
}

export type UsageByName = Record<string, ModelUsage>;

/** One part of unknown cost makes the total's cost unknown, so that the rest never passes for the whole. */
export function addUsage(totals: UsageByName, name: string, usage: ModelUsage): void {
  const isPriced = usage.total_cost !== undefined && (totals[name] ?? usage).total_cost !== undefined;
  const total = (totals[name] ??= { input_tokens: 0, output_tokens: 0, total_tokens: 0 });
  let field: keyof ModelUsage;
  for (field in usage) {
    const count = usage[field];
    if (typeof count === "number") total[field] = (total[field] ?? 0) + count;
  }
  if (!isPriced && total.total_cost !== undefined) delete total.total_cost;
}

/** Adds a logged call to a sample's totals, if it was paid for. */
export function addCall(
  totals: { modelUsage: UsageByName; roleUsage: UsageByName },
  {
    model,
    role,
    cache,
    output: { usage },
  }: { model: string; role?: string; cache?: string; output: ModelOutput },
): void {
  if (usage === undefined || cache === "read") return;
  addUsage(totals.modelUsage, model, usage);
  if (role !== undefined) addUsage(totals.roleUsage, role, usage);
}

/** The US dollars that `model_usage` or `role_usage` adds up to, or `undefined` if any part is unknown. */
export function totalCost(totals: UsageByName): number | undefined {
  const costs = Object.values(totals).map((usage) => usage.total_cost);
  return costs.every((cost) => cost !== undefined) ? costs.reduce((sum, cost) => sum + cost, 0) : undefined;
}

export function totalTokens(totals: UsageByName): number {
  return Object.values(totals).reduce((sum, usage) => sum + usage.total_tokens, 0);
}

/** The output of something that answered with plain text. */
export function textOutput(model: string, text: string): ModelOutput {
  const message: AssistantMessage = { role: "assistant", content: text, source: "generate", model };
  return { model, choices: [{ message, stop_reason: "stop" }], completion: text };
}
