import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { exportSamples } from "../../src/entries/core.js";
import { csvLine } from "../../src/log/csv.js";
import { runTask } from "../support/evaluate.js";
import { bare, jsonLog } from "./support.js";

const cellsOf = (cells) => parse(csvLine(cells))[0];

test("no cell is a formula, and numbers and other text are as they were", async () => {
  const formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1", "-1e3+cmd|'/c'!A0"];
  expect(cellsOf(formulas)).toEqual(formulas.map((text) => `'${text}`));
  expect(cellsOf([-5, "-5.5", "a=b", true, NaN, null, ["x"]])).toEqual([
    "-5",
    "-5.5",
    "a=b",
    "true",
    "",
    "",
    '["x"]',
  ]);
  expect(cellsOf(["x".repeat(40_000)])[0]).toHaveLength(32_000);
  const text = fc.string({ unit: fc.constantFrom(...'a",;\r\n =-1é'.split("")) });
  await fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), (cells) => {
      expect(cellsOf(cells).map((cell) => cell.replace(/^'/, ""))).toEqual(cells);
    }),
    { seed: 1 },
  );
});

test("a table has a column for each score and field of any log", async () => {
  const usage = { input_tokens: 1, output_tokens: 2, total_tokens: 3 };
  const first = jsonLog([
    bare(1, {
      input: [
        { role: "system", content: "Be brief" },
        { role: "user", content: "Hi" },
      ],
      scores: { parts: { value: { x: 1, y: "C" }, explanation: "why" } },
      model_usage: { a: { ...usage, total_cost: 0.5 }, unpriced: usage },
    }),
  ]);
  const second = jsonLog([bare("b", { metadata: { "=k": { deep: 1 } }, error: { message: "down" } })]);
  expect(await exportSamples([first, second], `${first}.csv`)).toBe(2);
  expect(parse(readFileSync(`${first}.csv`), { bom: true, columns: true })).toMatchObject([
    {
      id: "1",
      input: "system: Be brief\n\nuser: Hi",
      "score.parts.x": "1",
      "score.parts.y": "C",
      "explanation.parts": "why",
      total_tokens: "6",
      cost: "",
    },
    { id: "b", "score.parts.x": "", error: "down", "metadata.=k": '{"deep":1}' },
  ]);
  await expect(exportSamples(first, first, { format: "jsonl" })).rejects.toThrow("is the log itself");
  await expect(exportSamples(first, `${first}.xlsx`)).rejects.toThrow('csv or jsonl, not "xlsx"');
});

test.for(["there", "missing"])(
  "a long table gains a column in its last row, with the temporary folder %s",
  async (state, { onTestFinished }) => {
    const inputs = Array.from({ length: 300 }, (_, id) => `${id} "é\n`.repeat(1500));
    const path = jsonLog(
      inputs.map((input, id) => bare(id, { input, metadata: { [id < 299 ? "early" : "late"]: id } })),
    );
    if (state === "missing") vi.stubEnv("TMPDIR", `${path}.missing`);
    onTestFinished(() => void vi.unstubAllEnvs());
    await exportSamples(path, `${path}.csv`);
    const rows: any[] = parse(readFileSync(`${path}.csv`), { bom: true, columns: true });
    expect(rows.map((row) => [row.input, row["metadata.early"], row["metadata.late"]])).toEqual(
      inputs.map((input, id) => (id < 299 ? [input, String(id), ""] : [input, "", "299"])),
    );
  },
);

test("JSON Lines are plain JSON, with whole texts and, on request, transcripts", async () => {
  const input = `=${"long ".repeat(10_000)}`;
  const { location } = await runTask({
    dataset: [{ input }],
    model: "mock/echo",
    scorer: { s: () => ({ value: NaN }) },
    maxUnscored: 1,
  });
  await exportSamples(location, `${location}.jsonl`, { transcripts: true });
  expect(JSON.parse(readFileSync(`${location}.jsonl`, "utf8"))).toMatchObject({
    task: "task",
    input,
    output: input,
    scores: { s: { value: null } },
    messages: [{ role: "user" }, { role: "assistant" }],
  });
});
