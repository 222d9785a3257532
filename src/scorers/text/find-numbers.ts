import { ALPHANUMERIC } from "./characters.js";
import { isInExpression, isInName, isNegative, isPercentOrOrdinal } from "./number-context.js";
import { plainNotation, SUPERSCRIPTS, VULGAR_FRACTIONS } from "./number-notation.js";
import { MAX_NUMBER_LENGTH, numberValue } from "./number-value.js";

export interface FoundNumber {
  written: string;
  /** See `numberValue`. Undefined for a quantity that is not one plain number: `3/4`, `5-8`, `<42`, `√2`. */
  value: string | undefined;
  /** Where its digits start and end, in the text's plain notation. */
  start: number;
  end: number;
}

const DIGIT = String.raw`\d${VULGAR_FRACTIONS}`;
// A run is digits and what joins them. Searching for its end, unlike matching its length, needs no stack.
const RUN_START = new RegExp(String.raw`[${DIGIT}]|(?<![A-Za-z.)\]])\.\d`, "g");
const RUN_END = new RegExp(
  `(?<=[${DIGIT}${SUPERSCRIPTS}])` +
    String.raw`(?![${DIGIT}${SUPERSCRIPTS}]|⁻[${SUPERSCRIPTS}]|[-.,/:+*×x]\d|[eE][-+]?\d|\^[{(]?-?\d)`,
  "g",
);

const DATE_TIME_OR_VERSION = /^\d{1,4}(?:([-/.])\d{1,4}(?:\1\d{1,4}){1,2}|(?::\d\d){1,2})$/;
const LIST = /^(?:0|[1-9]\d*)(?:\.\d+)?(?:,(?:0|[1-9]\d*)(?:\.\d+)?)+$/;

function indexFrom(pattern: RegExp, text: string, index: number): number {
  pattern.lastIndex = index;
  return pattern.exec(text)?.index ?? -1;
}

function* plainNumbersIn(text: string): Generator<FoundNumber, undefined> {
  for (
    let start = indexFrom(RUN_START, text, 0), end = 0;
    start !== -1;
    start = indexFrom(RUN_START, text, end)
  ) {
    end = indexFrom(RUN_END, text, start + 1);
    const run = text.slice(start, end);
    if (isInName(text, start) || isPercentOrOrdinal(text, end)) continue;
    const written = isNegative(text, start) ? `-${run}` : run;
    const value = numberValue(written);
    if (value === undefined && DATE_TIME_OR_VERSION.test(run)) continue;
    if (value === undefined && run.length <= MAX_NUMBER_LENGTH && LIST.test(run)) {
      for (const item of written.split(",")) yield { written: item, value: numberValue(item), start, end };
    } else {
      yield { written, value: isInExpression(text, start, end) ? undefined : value, start, end };
    }
  }
}

/** The numbers in a text, in order. Percentages, ordinals, dates, times and digits in names are not numbers. */
export function numbersIn(text: string): Generator<FoundNumber, undefined> {
  return plainNumbersIn(plainNotation(text));
}

/** How far back, across spaces, the reading of a number can depend on what is before it. */
const CONTEXT = 56;

/** The last of `numbersIn`, read from ever longer tails of the text. */
export function lastNumber(text: string): FoundNumber | undefined {
  for (let length = 2 * CONTEXT; ;) {
    const from = Math.max(0, text.lastIndexOf(" ", text.length - length));
    let last: FoundNumber | undefined;
    for (last of numbersIn(text.slice(from)));
    if (from === 0 || (last !== undefined && last.start > CONTEXT)) return last;
    length = 8 * (text.length - from);
  }
}

/** The number that a text consists of, but for punctuation and markup. */
export function soleNumber(text: string): FoundNumber | undefined {
  // As most targets are.
  if (/^\d+$/.test(text)) return { written: text, value: numberValue(text), start: 0, end: text.length };
  const plain = plainNotation(text);
  const [first, second] = plainNumbersIn(plain);
  if (first === undefined || second !== undefined) return undefined;
  const around = plain.slice(0, first.start).replace("\\boxed", "") + plain.slice(first.end);
  return ALPHANUMERIC.test(around) ? undefined : first;
}
