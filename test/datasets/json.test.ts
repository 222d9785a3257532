import { symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { filesRead } from "../../src/core/read-text.js";
import { fileDataset, jsonDataset } from "../../src/datasets/index.js";
import { parseJsonRecords } from "../../src/datasets/json-records.js";
import { inInspect } from "../support/inspect.js";
import { needs } from "../support/needs.js";
import { shared } from "../support/paths.js";
import { jsonl } from "../support/project.js";
import { fileWith, samplesOf } from "./support.js";

const read = (text, options = {}) => samplesOf("a.jsonl", text, options);
const RECORDS = [
  { id: "007", input: "a", target: "b", metadata: { n: 1.5 } },
  { id: 2, input: [{ role: "user", content: "c" }], target: ["d", "e"], choices: ["x", "y"] },
];

test.for(
  Object.entries({
    lines: jsonl(RECORDS),
    "a byte-order mark, CRLF and blank lines": `\ufeff${jsonl(RECORDS).replaceAll("\n", "\r\n \r\n")}`,
    "an array": JSON.stringify(RECORDS),
    "an indented array": JSON.stringify(RECORDS, null, 2),
    "keys in capitals": jsonl(RECORDS).replace('"target"', '"Target"'),
    "other fields": jsonl(RECORDS.map((record) => ({ ...record, note: "x" }))),
  }),
)("%s gives the same samples", async ([, text]) => {
  expect(await read(text)).toEqual(RECORDS);
});

test("the extension may be in capitals, or end in .gz", async () => {
  const dataset = fileDataset(fileWith("Set.v2.NDJSON.gz", gzipSync(jsonl(RECORDS))));
  expect([dataset.name, await dataset.samples()]).toEqual(["Set.v2", RECORDS]);
  await expect(samplesOf("a.json.gz", "text")).rejects.toThrow(/cannot be unpacked/);
  expect(() => fileDataset("a.xlsx")).toThrow(/a\.xlsx: the name does not end in .*\.csv/);
  expect(() => fileDataset("s3://bucket/a.csv")).toThrow(/s3:\/\/ address cannot be read/);
});

test("a path starts from the calling file, and is watched even if it is missing", async () => {
  const dataset = jsonDataset("./missing.jsonl");
  expect(dataset.location).toBe(join(import.meta.dirname, "missing.jsonl"));
  await expect(dataset.samples()).rejects.toThrow(/missing\.jsonl: no such file/);
  expect(filesRead).toContain(dataset.location);
  expect(jsonDataset(new URL("./missing.jsonl", import.meta.url)).location).toBe(dataset.location);
});

test.for([
  ['{"input":"a"}\n\n{"input":"b",}\n', /a\.jsonl:3: invalid JSON .* one whole object on each line/],
  ['[\n{"input":"a"}\n{"input":"b"}]', /a\.jsonl:3:1: invalid JSON \(comma expected\)/],
  ['[\n{"input":"a\\\\"},\n\n{"target":\n"b"}]', /a\.jsonl:4: the sample has no "input"/],
  ['[{"input":"a"},{"input":" "}]', /a\.jsonl:1, record 2: the sample's "input" is empty/],
  [
    '{"id":1,"input":"a"}\n{"id":"1","input":"b"}',
    /:2: the id "1" is already used at .*:1 \(1 and "1" are one id\)/,
  ],
  ['{"id":2,"input":"a"}\n{"input":"b"}', /a sample without an id takes its position/],
  ['{"id":1.5,"input":"a"}', /"id" must be a whole number/],
  ['{"inputs":"a"}', /:1: no record has the field "input". Did you mean "inputs"\?/],
  ['"text"', /:1: a sample is an object/],
  ["[]", /holds no samples/],
  ['{"examples":[{"input":"a"}]}', /one object that holds lists/],
  ['{"input":{"0":"a","1":"b"},"target":{"0":"c","1":"d"}}', /orient="records"/],
  ['{"input":["a","b"],"target":["c","d"]}', /one object that holds lists/],
  ['{"input":[{"role":"human","content":"a"}]}', /:1: in the messages of "input", "0.role"/],
  ['{"input":[{"role":"user","content":"a"},{"role":"user","text":"b"}]}', /"1.content": expected text/],
  [`{"input":${"[".repeat(5000)}"a"${"]".repeat(5000)},"id":1}`, /nests more than 100 levels/],
] as const)("bad input %# is refused", async ([text, message]) => {
  await expect(read(text)).rejects.toThrow(message);
});

describe("numbers", () => {
  test.for([
    "42",
    "12.50",
    "3.0",
    "1e3",
    "-0",
    "1e999",
    "12345678901234567890",
    "0.10000000000000000001",
    "true",
  ])("the target %s is its text", async (number) => {
    const record = `{"input":"x: 1.0, \\"", "target": ${number}, "choices": [${number}, 1]}`;
    for (const text of [record, `[${record}]`]) {
      expect(await read(text)).toEqual([
        { id: 1, input: 'x: 1.0, "', target: number, choices: [number, "1"] },
      ]);
    }
  });

  test("long whole numbers keep their digits anywhere, and others stay numbers", async () => {
    const text =
      '{"id":9007199254740993,"input":{"n":2.0},"target":{"n":1.50},"metadata":{"post":-9007199254740993}}';
    expect(await read(text)).toEqual([
      {
        id: "9007199254740993",
        input: { n: 2 },
        target: { n: 1.5 },
        metadata: { post: "-9007199254740993" },
      },
    ]);
  });

  test("NaN is a missing value", async () => {
    expect(await read('{"id":NaN,"input":"a","target":NaN}')).toEqual([{ id: 1, input: "a" }]);
  });

  test("a function may not change a target's text unawares", async () => {
    const text = '{"q":"a","answer":{"value":12.50},"label":"1","weight":1.0}';
    for (const convert of [String, Number]) {
      const fields = ({ q, answer }) => ({ input: q, target: convert(answer.value) });
      await expect(read(text, { fields })).rejects.toThrow(/:1: the target 12.50 would become 12.5/);
    }
    expect(await read(text, { fields: ({ q, label }) => ({ input: q, target: label }) })).toMatchObject([
      { target: "1" },
    ]);
  });

  test("a schema decides between a number and its text", async () => {
    const targetAs = async (shape) =>
      (await read('{"input":"a","target":12.50}', { schema: z.object(shape) }))[0].target;
    expect(await targetAs({ target: z.number() })).toBe(12.5);
    expect(await targetAs({ target: z.coerce.string() })).toBe("12.50");
    expect(await targetAs({ input: z.string() })).toBe("12.50");
  });
});

describe("fields and schema", () => {
  const text = jsonl([
    { q: "a", answer: "b", level: 1 },
    { q: "c", answer: "d", level: "high" },
  ]);

  test("a name that no record has is refused", async () => {
    await expect(read(text, { fields: { input: "q", target: "anser" } })).rejects.toThrow(
      /Did you mean "answer"/,
    );
    expect(() => jsonDataset("a", { fields: { inpt: "q" } as any })).toThrow(/Did you mean "input"/);
  });

  test.for([
    (record) => ({ input: record.q, target: record.anser }),
    (record) => ({ input: record.q, target: String(record.anser) }),
    (record) => ({ input: `Q: ${record.anser}` }),
    (record) => ({ input: record.anser }),
    (record) => ({ input: record.anser.trim() }),
  ])("and so is one that spoils a function's samples: %s", async (fields) => {
    await expect(read(text, { fields })).rejects.toThrow(
      /:1: .* reads "anser", which no record has. Did you mean "answer"/,
    );
  });

  test("a function may read optional fields, wait, and give any number of samples", async () => {
    const fields = async ({ q, hint }) => (q === "a" ? [] : [{ input: q + (hint ?? "") }, { input: "e" }]);
    expect(await read(text, { fields })).toEqual([
      { id: 1, input: "c" },
      { id: 2, input: "e" },
    ]);
  });

  test("a schema names the line and the field that do not fit", async () => {
    await expect(read(text, { schema: z.object({ level: z.number() }) })).rejects.toThrow(
      /:2: the record does not fit the schema at "level"/,
    );
  });

  test("a copy of a record that keeps its prototype never shows another record's fields", async () => {
    const fields = (record) => ({
      input: Object.assign(Object.create(Object.getPrototypeOf(record)), record),
    });
    const [{ input }] = await read('{"Q":"a"}\n{"Q":"b","hint":"of b"}', { fields });
    expect([input.q, input.hint, "hint" in input]).toEqual(["a", undefined, false]);
  });

  test("a function gets what the schema made, even if that is frozen", async () => {
    const schema = z.object({ q: z.string().toUpperCase() }).readonly();
    expect(await read(text, { schema, fields: ({ q }) => ({ input: q }) })).toMatchObject([
      { input: "A" },
      { input: "C" },
    ]);
  });
});

describe("images and documents", () => {
  const showing = (image) => ({ input: [{ role: "user", content: [{ type: "image", image }] }] });

  test("files beside the dataset are embedded, but only for the samples that are kept", async () => {
    const path = fileWith(
      "a.jsonl",
      jsonl(["cat.png", "https://example.com/a.png", "gone.png"].map(showing)),
    );
    writeFileSync(join(dirname(path), "cat.png"), "cat");
    expect(await jsonDataset(path).limit(2).samples()).toMatchObject(
      ["data:image/png;base64,Y2F0", "https://example.com/a.png"].map(showing),
    );
    await expect(jsonDataset(path).samples()).rejects.toThrow(
      /:3: cannot use the image "gone.png": .*no such file/,
    );
  });

  test("files elsewhere are refused, by path or by link", async () => {
    const outside = fileWith("private.png", "private");
    await expect(read(jsonl([showing(outside)]))).rejects.toThrow(/outside the dataset's folder/);
    const path = fileWith("a.jsonl", jsonl([showing("link.png")]));
    symlinkSync(outside, join(dirname(path), "link.png"));
    await expect(jsonDataset(path).samples()).rejects.toThrow(/outside the dataset's folder/);
  });
});

test("any array is read back, with the line on which each record starts", async () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'"\\[]{},:1.0e\n'.split("")) });
  const record = fc.record({
    a: tricky,
    b: fc.array(fc.oneof(tricky, fc.integer(), fc.array(fc.integer()))),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(record), async (records) => {
      const text = JSON.stringify(records, null, 1);
      const starts = text.split("\n").flatMap((line, index) => (line === " {" ? [`f:${index + 1}`] : []));
      expect(await parseJsonRecords(text, "f")).toEqual(
        records.map((one, index) => ({ record: one, origin: starts[index] })),
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

describe("beside Inspect", () => {
  needs("shared", "inspect");

  test("public files give the same inputs and targets", async () => {
    const files = [
      [shared("data/gsm8k/test.jsonl"), "question", "answer"],
      [shared("data/math/math_cot_100.jsonl"), "question", "pred"],
      [shared("data/truthfulqa/TruthfulQA.csv"), "Question", "Correct Answers"],
    ];
    const theirs = await inInspect(
      `
from inspect_ai.dataset import FieldSpec, csv_dataset, json_dataset
read = lambda path, spec: (csv_dataset if path.endswith("csv") else json_dataset)(path, spec)
result = [[[s.input, s.target] for s in read(path, FieldSpec(input=i, target=t))] for path, i, t in given]`,
      files,
    );
    for (const [index, [path, input, target]] of files.entries()) {
      const samples = await fileDataset(path, { fields: { input, target } }).samples();
      expect(samples.map((sample) => [sample.input, sample.target])).toEqual(theirs[index]);
    }
  });
});
