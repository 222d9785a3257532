import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatBaseline, parseBaseline, readBaseline } from "../../src/gates/baseline-file.js";
import { placeOf } from "../../src/gates/baseline-place.js";
import { sampleHash } from "../../src/gates/snapshot.js";
import { assay } from "../cli/support.js";
import { evalFile, project, scratch } from "../support/project.js";
import { snapshot } from "./support.js";

const owner = { file: "a.eval.ts", task: "t" };
const text = formatBaseline({ ...snapshot([1, 0.5, NaN]), owner });
const read = (content) => {
  const path = join(scratch(), "t.json");
  writeFileSync(path, content);
  return readBaseline(path);
};

test("a sample keeps the hash that stored baselines know it by", () => {
  // From `sha256sum` of ["","What is 2 + 2?",["4"],[],{"topic":"sums"}].
  const sample = { input: "What is 2 + 2?", target: "4", metadata: { topic: "sums" } };
  expect(sampleHash(sample)).toBe("084795ded652");
});

test("a baseline reads back as written, and its text does not depend on the samples' order", async () => {
  const sample = fc.record(
    {
      id: fc.oneof(fc.integer(), fc.string({ unit: "binary" })),
      hash: fc.constant("abc"),
      scores: fc.record(
        { s: fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0) },
        { noNullPrototype: true },
      ),
    },
    { noNullPrototype: true },
  );
  await fc.assert(
    fc.property(fc.uniqueArray(sample, { selector: ({ id }) => String(id) }), (samples) => {
      const written = formatBaseline({ ...snapshot([]), owner, samples });
      expect(formatBaseline({ ...snapshot([]), owner, samples: samples.toReversed() })).toBe(written);
      expect(new Set(parseBaseline(JSON.parse(written), "t.json").samples)).toEqual(new Set(samples));
    }),
    { seed: 1 },
  );
});

test("CRLF, a byte-order mark and a formatter make no difference", async () => {
  const clean = await read(text);
  expect(await read(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(clean);
  expect(await read(JSON.stringify(JSON.parse(text), null, "\t"))).toEqual(clean);
});

test.for([
  [text.replace('    {"id":1', '<<<<<<< HEAD\n    {"id":1'), "t.json:13: this file has a merge conflict"],
  [text.slice(0, -20), "this is not JSON"],
  ["[]", "this is not a baseline"],
  [text.replace('"version": 1', '"version": 2'), "has format 2. Upgrade"],
  [text.replace("0.5", '"C"'), '"samples.1.scores.s": expected number'],
  [text.replace('"id":1', '"id":"0"'), 'the sample "0" is here twice'],
])("a damaged baseline is refused: %#", async ([content, message]) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("no two tasks share a file, on any file system, and each finds its own again", async () => {
  const root = scratch();
  const names = [
    "a b",
    "a-b",
    "A B",
    "a/b",
    "../a b",
    "con",
    "…",
    "é",
    "e\u0301",
    "x".repeat(300),
    "x".repeat(301),
  ];
  const owners = ["a.eval.ts", "b.eval.ts"].flatMap((file) => [
    ...names.map((task) => ({ file, task })),
    { file, task: "a", model: "b" },
    { file, task: "a", variant: "b" },
  ]);
  const paths: string[] = [];
  for (const one of owners) {
    writeFileSync(join(root, one.file), "");
    const { path, baseline } = await placeOf(join(root, one.file), one);
    expect([dirname(path), baseline]).toEqual([join(root, "__baselines__"), undefined]);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, formatBaseline({ ...snapshot([1]), owner: one }));
    paths.push(basename(path));
  }
  expect(paths[0]).toBe("a-b.json");
  expect(paths).not.toContain("con.json");
  expect(new Set(paths.map((path) => path.toLowerCase().normalize())).size).toBe(owners.length);
  for (const one of owners) expect((await placeOf(join(root, one.file), one)).baseline?.owner).toEqual(one);
});

test("update refuses runs that are not whole, leaves older runs alone, and mends a conflict", async () => {
  const app = project({
    "a.eval.ts": evalFile(`
      const task = { dataset: [{ input: "a", target: "a" }, { input: "b", target: "b" }], scorer: match(), solver: ({ input }) => input };
      describeEval("good", task);
      describeEval("broken", { ...task, solver: ({ input }) => { if (input === "b") throw new Error("down"); return input; } });
      describeEval("twins", { ...task, model: [mockModel("a"), mockModel("b")] });`),
  });
  const update = async (flags = "") => {
    const { exitCode, output } = await assay(app, `baseline update${flags}`);
    return `${exitCode} ${output}`;
  };
  expect(await update()).toMatch(/^1 error: There are no logs/);
  await app.evals([], { ASSAY_LIMIT: "1", ASSAY_TASK: "good" });
  expect(await update()).toBe("1 refused   good: its run covered only a part of its task\n");
  await app.evals();
  expect(await update()).toMatch(
    /^1 refused +broken: its run ended in an error\ncreated .*good\.json.*\nrefused +twins.*with variants\n$/,
  );
  const good = app.read("__baselines__/good.json");
  await app.evals([], { ASSAY_TASK: "twins" });
  app.write("__baselines__/good.json", `<<<<<<< HEAD\n${good}`);
  expect(await update()).not.toContain("good");
  expect(await update(" --task god")).toContain('Did you mean "good"?');
  expect(await update(" --task good")).toMatch(/^0 updated/);
  expect(app.read("__baselines__/good.json")).toBe(good);
}, 120_000);
