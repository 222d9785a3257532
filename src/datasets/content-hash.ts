import { createHash, hash } from "node:crypto";
import { basename, isAbsolute } from "node:path";
import { stringify } from "safe-stable-stringify";
import { flatText } from "../core/flat-text.js";
import type { SampleRow } from "../core/sample.js";

/** Git and editors change line ends, even those inside a CSV cell. */
const ESCAPE = /\\r(?=\\n)|\\\\/g;

/**
 * A SHA-256 of what the samples say, in hexadecimal. How their file was saved makes no difference to it, and neither
 * does the order of samples that keep their ids.
 */
export function contentHash(rows: readonly SampleRow[]): string {
  const whole = createHash("sha256");
  const entries = rows.map(({ sample }) => ({ id: String(sample.id), sample }));
  for (const { id, sample } of entries.toSorted((a, b) => (a.id < b.id ? -1 : 1)))
    whole.update(contentOf(sample, id));
  return whole.digest("hex");
}

/** The first 16 digits of such a hash for one sample, whatever its id. */
export function sampleHash(sample: SampleRow["sample"]): string {
  const digits = hash("sha256", contentOf(sample, ""));
  return flatText(digits.slice(0, 8), digits.slice(8, 16));
}

function contentOf(sample: SampleRow["sample"], id: string): string {
  const { input, target = "", choices = [], metadata = {}, sandbox, files, setup } = sample;
  const extras =
    (sandbox ?? files ?? setup) === undefined ? "" : stringify([sandbox, files, setup], portable);
  const json = stringify([id, input, target, choices, metadata]) + extras;
  return json.includes("\\r") ? json.replace(ESCAPE, (escape) => (escape === "\\r" ? "" : escape)) : json;
}

/** A path differs between checkouts, and its last part does not. */
function portable(key: string, value: unknown): unknown {
  if (value instanceof Uint8Array) return createHash("sha256").update(value).digest("hex");
  if (typeof value !== "string" || !isAbsolute(value)) return value;
  if (key === "context") return undefined;
  return ["file", "dockerfile", "compose"].includes(key) ? basename(value) : value;
}
