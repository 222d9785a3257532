import { plainPower, SUPERSCRIPTS, VULGAR_FRACTIONS } from "./number-notation.js";

/** The longest text that is read as a number. */
export const MAX_NUMBER_LENGTH = 10_000;

const NUMBER = new RegExp(
  String.raw`^(-?)([\d.,]*)(?:[eE]([-+]?\d{1,9})|([${VULGAR_FRACTIONS}])|(⁻?[${SUPERSCRIPTS}]{1,3}))?$`,
);
/** 1,234.5, and India's 1,23,456. */
const POINT_DECIMAL = /^(\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/;
/** 3,50, 1.234,5 and 1.234.567. Only tried second, so 1,234 is a whole number. */
const COMMA_DECIMAL = /^(\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$/;
const MAX_POWER_DIGITS = 100;

/**
 * The exact value of a number in plain notation, as text that is the same for equal numbers: `1,250.0` and
 * `1.25e3` both give `125e1`. Undefined if it is no number.
 */
export function numberValue(written: string): string | undefined {
  if (written.length > MAX_NUMBER_LENGTH) return undefined;
  if (/^\d+$/.test(written)) return canonical("", written, 0);
  const parts = NUMBER.exec(written);
  if (parts === null) return undefined;
  const [, sign = "", decimal = "", exponent = "0", vulgar, power] = parts;
  const [, grouped, fraction = ""] = POINT_DECIMAL.exec(decimal) ?? COMMA_DECIMAL.exec(decimal) ?? [];
  if (grouped === undefined) return undefined;
  const digits = grouped.replace(/[.,]/g, "") + fraction;
  if (vulgar !== undefined) {
    const [above = 0, below = 1] = vulgar.normalize("NFKC").split("⁄").map(Number);
    return fraction === "" ? numberValue(sign + (Number(digits) * below + above) / below) : undefined;
  }
  if (digits === "") return undefined;
  if (power === undefined) return canonical(sign, digits, Number(exponent) - fraction.length);
  const times = Number(plainPower(power));
  if (digits.length * Math.abs(times) > MAX_POWER_DIGITS) return undefined;
  const raised = BigInt(digits) ** BigInt(Math.abs(times));
  if (times >= 0) return canonical(sign, String(raised), -fraction.length * times);
  // The reciprocal has a last decimal only if it divides a power of ten.
  const places = 4 * MAX_POWER_DIGITS;
  const scale = 10n ** BigInt(places);
  if (raised === 0n || scale % raised !== 0n) return undefined;
  return canonical(sign, String(scale / raised), -fraction.length * times - places);
}

function canonical(sign: string, digits: string, exponent: number): string {
  const start = digits.search(/[1-9]/);
  if (start === -1) return "0";
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return `${sign}${digits.slice(start, end)}e${exponent + digits.length - end}`;
}
