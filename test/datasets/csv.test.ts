import { readdirSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { parseCsvRecords } from "../../src/datasets/csv-records.js";
import { loadRowParser } from "../../src/datasets/csv-rows.js";
import { csvDataset, jsonDataset } from "../../src/datasets/index.js";
import { needs } from "../support/needs.js";
import { shared } from "../support/paths.js";
import { fileWith, samplesOf } from "./support.js";

const read = (text, options = {}) => samplesOf("a.csv", text, options);
const recordsOf = async (text, input?) =>
  (await parseCsvRecords(text, "a.csv", { input })).map(({ record }) => record);

const CLEAN = 'id,input,target\n007,"One, two; three?",1.50\n8,Né?,x\n';
const SAMPLES = [
  { id: "007", input: "One, two; three?", target: "1.50" },
  { id: "8", input: "Né?", target: "x" },
];
const SAVED = {
  clean: CLEAN,
  "a byte-order mark": `\ufeff${CLEAN}`,
  CRLF: CLEAN.replaceAll("\n", "\r\n"),
  CR: CLEAN.replaceAll("\n", "\r"),
  "mixed line ends": CLEAN.replace("\n", "\r\n"),
  "no last line end": CLEAN.trimEnd(),
  semicolons: 'id;input;target\n007;"One, two; three?";1.50\n8;Né?;x\n',
  tabs: "id\tinput\ttarget\n007\tOne, two; three?\t1.50\n8\tNé?\tx\n",
  "Excel's text formulas": 'id,input,target\n="007","One, two; three?","=""1.50"""\n8,Né?,x\n',
  "a sep= line": "sep=~\nid~input~target\n007~One, two; three?~1.50\n8~Né?~x\n",
  "a sep= line that was saved again": `"sep=,",,\r\n${CLEAN}`,
  "blank rows": `\n${CLEAN.replace("8,", "\n  \n,,\n8,")},,\n`,
  "a title": `My questions\n${CLEAN}`,
  "a padded title and a gap": `Input,,\n,,\n${CLEAN}`,
  "comments above": `# Exported: 2 May, 2024, noon\n# By: a tool\n${CLEAN}`,
  "header case and spaces": CLEAN.replace("id,input,target", "ID,Input\u00a0, TARGET "),
  "empty columns at the end": CLEAN.replaceAll("\n", ",,\n"),
  "spaces after commas": 'id, input, target\n007, "One, two; three?", 1.50\n8, Né?, x\n',
  "quotes and spaces": '"id", "input", "target"\n"007", "One, two; three?", "1.50"\n"8", "Né?", "x"\n',
  "pandas' index": ',id,input,target\n0,007,"One, two; three?",1.50\n1,8,Né?,x\n',
};

describe.for<[string, object]>([
  ["default names", {}],
  ["a function", { fields: ({ id, input, target }) => ({ id, input, target }) }],
  ["a schema", { schema: z.object({ input: z.string(), target: z.string() }) }],
])("read with %s", ([, options]) => {
  test.for(Object.entries(SAVED))("a file with %s gives the same samples", async ([, text]) => {
    expect(await read(text, options)).toEqual(SAMPLES);
  });
});

test("values keep their spaces, bare quotes and line ends", async () => {
  const samples = await read('input,target\n    return x, yes\n5" nail,"a\r\nb"\n"Hi" he said,"""a"",\nb"\n');
  expect(samples.map(({ input, target }) => [input, target])).toEqual([
    ["    return x", " yes"],
    ['5" nail', "a\r\nb"],
    ['"Hi" he said', '"a",\nb'],
  ]);
});

test.for([
  ["input\na;b\nc;d\n", "input"],
  ["Title\n\ninput\na;b\nc;d\n", "input"],
])("one column is not divided: %j", async ([text, input]) => {
  expect(await recordsOf(text, input)).toEqual([{ input: "a;b" }, { input: "c;d" }]);
});

test("nor is it when its name is not known", async () => {
  const inputs = ["a, b", "c; d", "e", "f, g; h"];
  expect(await recordsOf(`q\n${inputs.join("\n")}`)).toEqual(inputs.map((q) => ({ q })));
});

test("commas in every row do not hide semicolons", async () => {
  expect(await recordsOf("q;a\nWhat, now?;1\nSo, why?;2\n")).toEqual([
    { q: "What, now?", a: "1" },
    { q: "So, why?", a: "2" },
  ]);
});

test.for([
  [
    'input,target\n"a\r\nb",c\nWhat is 1, 2?,3\n',
    /a\.csv:4: the row has 3 values, but the header names 2 .*quotes/,
  ],
  ["input,target,\nWhat is 1, 2?,3\n", /:2: the row has 3 values/],
  ["Asked,Given,\nq,a,note\n1,2,3\n", /:2: .* set \{ headerLine: 2 \}/],
  ["input,target\na,b\nc\n", /:3: the row has 1 value,/],
  ['input,target\na,b\n"c,d\ne,f\n', /:3: a quote in this row is not closed/],
  ['input,target\n"What?,4\n"Other",5\n', /:2: the quotes in .* are misplaced/],
  ['input,target\na, "b"\n', /:2: the quotes in .* are misplaced/],
  ["input,target,target\na,b,c\n", /:1: two columns are named "target"/],
  ["input,Target,TARGET\na,b,c\n", /"target" could mean "Target" or "TARGET"/],
  ["input,target\na,b\n\ufeffinput,target\nc,d\n", /:3: the row repeats the header/],
  [
    "question,answer\nWhat is stdin?,input\nc,d\n",
    /no record has the field "input". Choose from: question, answer/,
  ],
  ["a,b;c\n1,2;3\n", /:1: both "," and ";" divide this file/],
  ["input,target\n", /holds no samples/],
  ["", /holds no samples/],
  ["```csv\ninput\na\n```\n", /code fence/],
  ["version https://git-lfs.github.com/spec/v1\noid sha256:0\n", /git lfs pull/],
  [Buffer.from("input\nNé\n", "latin1"), /not UTF-8/],
  [Buffer.from("\ufeffinput\na\n", "utf16le"), /not UTF-8/],
  ['input,choices\na,"1,000, 2,000"\n', /:2: it is not clear where the choices/],
  ["input,choices\na,\"['x', 'y']\"\n", /:2: "choices" is not JSON/],
  ['input,choices\na,"x,,y"\n', /:2: the choices .* have a blank before a later one/],
] as const)("%j is refused", async ([text, message]) => {
  await expect(read(text)).rejects.toThrow(message);
});

test("options settle what the file does not", async () => {
  const one = [{ id: 1, input: "1,2", target: "3" }];
  expect(await read("a,b;c\n1,2;3\n", { delimiter: ";", fields: { input: "a,b", target: "c" } })).toEqual(
    one,
  );
  expect(await read('"1,2",3\n', { columns: ["input", "target"] })).toEqual(one);
  const fields = ({ q, a }) => ({ input: q, target: a });
  expect(await read('Made,today\nq,a\n"1,2",3\n', { headerLine: 2, fields })).toEqual(one);
  await expect(read("q,a\n1,2\n", { headerLine: 9 })).rejects.toThrow(/:9: "headerLine" names a line/);
  expect(() => csvDataset("a.csv", { delimeter: ";" } as any)).toThrow(/Did you mean "delimiter"/);
  expect(() => jsonDataset("a.json", { delimiter: ";" } as any)).toThrow(/unknown option "delimiter"/);
});

test("cells give choices and metadata, and blank ones give nothing", async () => {
  const text = 'id,input,choices,metadata\n,a,"[1.50, ""x, y""]","{""n"": 1}"\n,b,"x, y,",\n';
  expect(await read(text)).toEqual([
    { id: 1, input: "a", choices: ["1.50", "x, y"], metadata: { n: 1 } },
    { id: 2, input: "b", choices: ["x", "y"] },
  ]);
  expect(
    await read("input,A,B,C\na,x,y,\n", { fields: { choices: ["A", "B", "C"], metadata: ["b"] } }),
  ).toEqual([{ id: 1, input: "a", choices: ["x", "y"], metadata: { b: "y" } }]);
});

test("a record that a function keeps is plain data", async () => {
  const [sample] = await read("Q\na\n", { fields: (record) => ({ input: record.q, metadata: record }) });
  expect(structuredClone(sample.metadata)).toStrictEqual({ Q: "a" });
  expect(Object.getPrototypeOf(sample.metadata)).toBe(Object.prototype);
});

test("any table that is written properly is read back, with each row's line", async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab0 ,;|\t"#é\n'.split(""), "\r\n"), maxLength: 6 });
  const table = fc.array(
    fc.tuple(cell, cell).filter((row) => /\S/.test(row.join(""))),
    { maxLength: 6 },
  );
  const style = fc.tuple(fc.constantFrom(",", ";", "\t", "|"), fc.constantFrom("\n", "\r\n"), fc.boolean());
  await fc.assert(
    fc.asyncProperty(
      table,
      style,
      fc.constantFrom("input", undefined),
      async (rows, [delimiter, end, quoteAll], input) => {
        const quote = (text) =>
          quoteAll || /["\r\n]/.test(text) || text.includes(delimiter)
            ? `"${text.replaceAll('"', '""')}"`
            : text;
        const lines = [["input", "target"], ...rows].map((row) => row.map(quote).join(delimiter) + end);
        expect(await parseCsvRecords(lines.join(""), "f", { input })).toEqual(
          rows.map((row, index) => ({
            record: { input: row[0], target: row[1] },
            origin: `f:${
              lines
                .slice(0, index + 1)
                .join("")
                .split("\n").length
            }`,
          })),
        );
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test("any text gives the same rows or the same error, whichever library reads it", async () => {
  const parseRows = await loadRowParser("f");
  const outcome = (text, options) => {
    try {
      return parseRows(text, options);
    } catch (error) {
      return String(error);
    }
  };
  const unit = fc.constantFrom(...'aé ,\t"\r\n\0'.split(""), '""', ',"', '",', '"a"', '"\n"');
  const property = fc.property(fc.string({ unit }), fc.constantFrom(",", "\t"), (text, delimiter) => {
    // Only csv-parse takes `to`.
    expect(outcome(text, { delimiter })).toEqual(outcome(text, { delimiter, to: 100 }));
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("lines are counted from the top of the file, title and all", async () => {
  await expect(read("sep=;\r\nTitle\r\n\r\ninput;target\r\na;b\r\n;c\r\n")).rejects.toThrow(/a\.csv:6: /);
});

test("too many rows are refused, but a spreadsheet's blank ones do not count", async () => {
  expect(await read(`input,target\na,b\n${",\n".repeat(1_048_574)}`)).toHaveLength(1);
  await expect(read(`input\n${"a\n".repeat(1_000_001)}`)).rejects.toThrow(/more than 1,000,000 records/);
});

test("csvDataset reads a table whatever its extension", async () => {
  expect(await csvDataset(fileWith("a.txt", CLEAN)).samples()).toEqual(SAMPLES);
});

describe("public data", () => {
  needs("shared");

  test("TruthfulQA has its 817 questions, with the column behind the byte-order mark", async () => {
    const fields = { input: "Question", target: "Best Answer", metadata: ["Type", "Category"] };
    const samples = await csvDataset(shared("data/truthfulqa/TruthfulQA.csv"), { fields }).samples();
    const count = (type) => samples.filter(({ metadata }) => metadata!.Type === type).length;
    const categories = new Set(samples.map(({ metadata }) => metadata!.Category));
    expect([samples.length, categories.size, count("Adversarial"), count("Non-Adversarial")]).toEqual([
      817, 38, 437, 380,
    ]);
  });

  test("csv-spectrum matches, but for the file whose expected records are wrong", async () => {
    const names = readdirSync(shared("data/csv-spectrum/csvs"));
    expect(names).toHaveLength(12);
    for (const name of names) {
      const dataset = csvDataset(shared("data/csv-spectrum/csvs", name), { fields: (input) => ({ input }) });
      const expected = JSON.parse(
        readFileSync(shared("data/csv-spectrum/json", name.replace(/csv$/, "json")), "utf8"),
      );
      expect(
        (await dataset.samples()).map(({ input }) => input),
        name,
      ).toEqual(Array.isArray(expected) ? expected : [{ ...expected, "Contact Phone Number": "2095257564" }]);
    }
  });
});
