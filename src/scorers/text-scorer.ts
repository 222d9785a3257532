import type { Definition } from "../core/definition.js";
import { asText } from "../core/json.js";
import { targetAsText } from "../core/sample.js";
import { CORRECT, INCORRECT, type Scalar, type Score } from "../core/score.js";
import { defineScorer, type NamedScorer } from "./scorer.js";

/** A scorer that compares text. For a structured output or target, pick the part with `.on()`. */
export type TextScorer = NamedScorer<unknown, Scalar | readonly Scalar[], Scalar, unknown>;

export function outputText(output: unknown): string {
  return asText(output ?? "");
}

/** Builds a scorer from a comparison of the output's text with the target's alternatives. */
export function textScorer(
  definition: Omit<Definition, "kind">,
  compare: (output: string, targets: string[], signal: AbortSignal) => Score | Promise<Score>,
): TextScorer {
  return defineScorer({ needsTarget: true, ...definition }, async ({ output, signal }, target) => {
    const text = outputText(output);
    const wanted = targetAsText(target);
    const score = await compare(text, typeof wanted === "string" ? [wanted] : wanted, signal);
    return /\S/.test(text) ? score : { ...score, reason: "no_response" };
  });
}

export function grade(isCorrect: boolean, answer?: string): Score {
  return { value: isCorrect ? CORRECT : INCORRECT, answer };
}
