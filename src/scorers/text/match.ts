import * as z from "zod";
import { optionsSchema, parseOptions } from "../../core/options.js";
import type { Score } from "../../core/score.js";
import { grade, textScorer, type TextScorer } from "../text-scorer.js";
import { type FoundNumber, lastNumber, numbersIn, soleNumber } from "./find-numbers.js";
import { foldedText, normalText } from "./normal-text.js";
import { type Location, phraseFinder } from "./phrase.js";

export interface MatchOptions {
  /** Where in the output the target must be. Default: `"end"`. */
  location?: Location;
  /** Default: true. */
  ignoreCase?: boolean;
  /** Compare a target that is a number by its value, with the number at `location`. Default: false. */
  numeric?: boolean;
}

const matchSchema = optionsSchema({
  location: z.enum(["begin", "end", "any", "exact"]).default("end"),
  ignoreCase: z.boolean().default(true),
  numeric: z.boolean().default(false),
});

/** Looks for the target at the end of the output, or at another `location`, as whole words and numbers. */
export function match(options: MatchOptions = {}): TextScorer {
  const { location, ignoreCase, numeric } = parseOptions(matchSchema, options, "match()");
  const normal = ignoreCase ? foldedText : normalText;
  return textScorer({ name: "match", params: options }, (output, targets) => {
    const values = new Set<string>();
    const phrases: string[] = [];
    for (const target of targets) {
      const value = numeric ? soleNumber(target)?.value : undefined;
      if (value === undefined) phrases.push(normal(target));
      else values.add(value);
    }
    if (phrases.length > 0 && phrases.some(phraseFinder(normal(output), location)))
      return grade(true, output.trim());
    return values.size > 0 ? gradeNumber(output, values, location) : grade(false, output.trim());
  });
}

function gradeNumber(output: string, values: ReadonlySet<string>, location: Location): Score {
  const isTarget = (found?: FoundNumber): boolean => found?.value !== undefined && values.has(found.value);
  if (location === "any") {
    for (const found of numbersIn(output)) if (isTarget(found)) return grade(true, found.written);
    return grade(false, output.trim());
  }
  if (location === "exact") {
    const found = soleNumber(output);
    return grade(isTarget(found), found?.written ?? output.trim());
  }
  const found = location === "end" ? lastNumber(output) : numbersIn(output).next().value;
  return grade(isTarget(found), found?.written ?? "");
}
