import * as z from "zod";
import { loggedParams } from "../core/definition.js";
import type { GenerateConfig } from "../core/model.js";
import { optionsSchema, parseOptions } from "../core/options.js";
import { loggedSchema } from "./logged-schema.js";

/** Timers overflow after 24 days. */
const MAX_TIMEOUT_SECONDS = 86_400;
const seconds = z.number().positive().max(MAX_TIMEOUT_SECONDS).optional();

export const configSchema = optionsSchema({
  maxTokens: z.int().positive().optional(),
  temperature: z.number().nonnegative().optional(),
  topP: z.number().min(0).max(1).optional(),
  topK: z.int().positive().optional(),
  seed: z.int().optional(),
  stopSeqs: z.array(z.string()).optional(),
  frequencyPenalty: z.number().optional(),
  presencePenalty: z.number().optional(),
  logitBias: z.record(z.string().regex(/^\d+$/), z.number()).optional(),
  numChoices: z.int().positive().optional(),
  parallelToolCalls: z.boolean().optional(),
  reasoningEffort: z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]).optional(),
  reasoningTokens: z.int().positive().optional(),
  reasoningSummary: z.enum(["auto", "concise", "detailed"]).optional(),
  verbosity: z.enum(["low", "medium", "high"]).optional(),
  cachePrompt: z.literal(["auto", true, false]).optional(),
  stream: z.boolean().optional(),
  batch: z
    .union([
      z.boolean(),
      z.int().positive(),
      optionsSchema({ size: z.int().positive().optional(), sendDelay: seconds, tick: seconds }),
    ])
    .optional(),
  logprobs: z.boolean().optional(),
  topLogprobs: z.int().nonnegative().optional(),
  promptLogprobs: z.int().min(1).max(20).optional(),
  responseSchema: optionsSchema({
    name: z.string(),
    json_schema: z.record(z.string(), z.unknown()),
    description: z.string().optional(),
    strict: z.boolean().optional(),
  }).optional(),
  providerOptions: z.record(z.string(), z.record(z.string(), z.unknown())).optional(),
  extraBody: z.record(z.string(), z.unknown()).optional(),
  extraHeaders: z.record(z.string(), z.string()).optional(),
  maxRetries: z.int().nonnegative().optional(),
  timeout: seconds,
}) satisfies z.ZodType<GenerateConfig>;

export function parseConfig(config: GenerateConfig, owner: string): GenerateConfig {
  return parseOptions(configSchema, config, owner);
}

/** Later settings win, but one that is `undefined` does not hide an earlier one. */
export function mergeConfig(base: GenerateConfig, further: GenerateConfig | undefined): GenerateConfig {
  const given = Object.entries(further ?? {}).filter(([, value]) => value !== undefined);
  return given.length === 0 ? base : { ...base, ...Object.fromEntries(given) };
}

/** Headers can hold keys. The format counts whole seconds, and has no field for streaming or provider options. */
export function loggedConfig(config: GenerateConfig): Record<string, unknown> {
  if (Object.keys(config).length === 0) return {};
  const { batch, extraBody, providerOptions, responseSchema: schema } = config;
  return loggedParams({
    ...config,
    batch: typeof batch === "object" ? loggedParams(batch) : batch,
    extraBody: providerOptions ? { ...extraBody, providerOptions } : extraBody,
    providerOptions: undefined,
    stream: undefined,
    responseSchema: schema && { ...schema, json_schema: loggedSchema(schema.json_schema) },
    extraHeaders: undefined,
    timeout: config.timeout && Math.ceil(config.timeout),
  });
}
