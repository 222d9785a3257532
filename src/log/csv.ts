import { asText } from "../core/json.js";
import { redact } from "../core/redact.js";
import { shorten } from "../core/text.js";

/** Excel spills a longer cell into the next rows, where its rest could start a formula. */
const MAX_CELL_LENGTH = 32_000;

/** OWASP's list, with the full-width forms. Some spreadsheets trim a cell before they look at it. */
const FORMULA = /^(?:[\t\r\n]|[\s\0]*[=+\-@＝＋－＠])/;
const NUMBER = /^[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** Without it, Excel does not read a file as UTF-8. */
export const BYTE_ORDER_MARK = "\uFEFF";

/** A line of RFC 4180 CSV in which no cell runs as a formula. */
export function csvLine(cells: readonly unknown[]): string {
  return lineOfCells(cells.map(csvCell));
}

/** For cells that have been through `csvCell`. */
export const lineOfCells = (cells: readonly string[]): string => `${cells.join(",")}\r\n`;

export function csvCell(value: unknown): string {
  if (value === undefined || value === null) return "";
  if (typeof value === "boolean") return String(value);
  if (typeof value === "number") return Number.isNaN(value) ? "" : String(value).replace("-Inf", "'-Inf");
  const text = shorten(redact(asText(value)), MAX_CELL_LENGTH);
  const guard = FORMULA.test(text) && !NUMBER.test(text) ? "'" : "";
  return `"${guard}${text.replaceAll('"', '""')}"`;
}
