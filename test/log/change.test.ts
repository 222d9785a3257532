import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import * as fc from "fast-check";
import { unzipSync } from "fflate";
import { describe, expect, test, vi } from "vitest";
import { parseLogJson } from "../../src/core/json.js";
import { redact, registerSecret } from "../../src/core/redact.js";
import * as assay from "../../src/entries/core.js";
import { reviseJson } from "../../src/log/revise-json.js";
import { stage } from "../support/paths.js";
import { run, start } from "../support/process.js";
import { bare, fileWith, HEADER, jsonLog, zipOf } from "./support.js";

const PYTHONIC = '{"b": 1.0, "2": 12345678901234567890, "1": [1e-07, NaN]}';
const sampleText = (id) =>
  `{"id":${id},"epoch":1,"input":"q","target":"a","future":${PYTHONIC},"scores":{"a":{"value":1.0},"b":{"value":0.0}}}`;
const inScript = (source, ...args) => {
  const core = pathToFileURL(join(stage, "node_modules/vitest-assay/dist/core.js"));
  return [
    "--input-type=module",
    "-e",
    `import * as assay from "${core.href}"; const [, path, me] = process.argv; ${source}`,
    ...args,
  ];
};

test("an edit keeps the text of all that it does not change", async () => {
  const members = {
    "samples/1_epoch_1.json": sampleText(1),
    "samples/2_epoch_1.json": sampleText(2),
    "future/member.bin": "not JSON",
    "summaries.json": `[${sampleText(1)},${sampleText(2)}]`,
    "reductions.json": `[{"scorer":"a","samples":[{"value":1.0},{"value":0.0}]}]`,
    "header.json": JSON.stringify(HEADER).replace("{", `{"future":${PYTHONIC},`),
  };
  const path = fileWith("log.eval", zipOf(members));
  await assay.changeEvalLog(path, async (log, edit) => {
    const sample = (await log.storedSample(2))!;
    sample.scores!.b.value = 0.5;
    edit.setSample(sample);
    edit.setSample(bare(3));
    edit.setHeader({ ...log.header, tags: ["seen"] });
  });
  const after = unzipSync(fs.readFileSync(path));
  const text = (name) => Buffer.from(after[name]).toString();
  for (const name of ["samples/1_epoch_1.json", "future/member.bin", "reductions.json"])
    expect(text(name)).toBe(members[name]);
  const edited = sampleText(2).replace("0.0", "0.5");
  expect(text("samples/2_epoch_1.json")).toBe(edited);
  expect(text("summaries.json")).toContain(
    `[${sampleText(1)},{"id":2,"epoch":1,"input":"q","target":"a","future":${PYTHONIC},"scores":{"a":{"value":1.0},"b":{"value":0.5`,
  );
  expect(text("header.json")).toContain(`"future":${PYTHONIC}`);
  expect((await assay.readEvalLogSampleSummaries(path)).map(({ id }) => id)).toEqual([1, 2, 3]);
  expect((await assay.readEvalLogHeader(path)).tags).toEqual(["seen"]);
});

test("reductions keep the text of what does not change, and can be taken out", async () => {
  const reductions = `[{"scorer":"a","future":${PYTHONIC},"samples":[{"value":1.0},{"value":0.0}]}]`;
  const path = fileWith("log.json", JSON.stringify(HEADER).replace(/}$/, `,"reductions":${reductions}}`));
  await assay.changeEvalLog(path, async (log, edit) => {
    const changed = (await log.reductions())!;
    changed[0].samples[1].value = NaN;
    edit.setReductions(changed);
  });
  expect(fs.readFileSync(path, "utf8")).toContain(reductions.replace("0.0", "NaN"));
  await assay.convertEvalLog(path, `${path}.eval`);
  for (const file of [path, `${path}.eval`]) {
    expect((await assay.readEvalLog(file)).reductions).toHaveLength(1);
    await assay.changeEvalLog(file, (_log, edit) => edit.setReductions(undefined));
    expect((await assay.readEvalLog(file)).reductions).toBeUndefined();
  }
});

test("items that move in an array keep their text", () => {
  const json = Buffer.from('[{"a":1.0},{"b":2.0},9007199254740992,9007199254740993]');
  const [first, ...rest] = parseLogJson(String(json)) as unknown[];
  expect(reviseJson(json, ["new", ...rest, first])).toBe(
    '["new",{"b":2.0},9007199254740992,9007199254740993,{"a":1.0}]',
  );
});

test("a text that is written anew keeps NaN, takes a BigInt, and loses only a new secret", () => {
  registerSecret("sk-revise-0123456789");
  const json = Buffer.from('{"list":[1,{"a":null}],"old":"sk-revise-0123456789"}');
  const plain = Buffer.from('{"list":[1,{"a":null}]}');
  expect(reviseJson(plain, { list: [0, 1, { a: NaN }] })).toBe('{"list":[0,1,{"a":NaN}]}');
  expect(reviseJson(plain, { list: [1, { a: -Infinity }] })).toBe('{"list":[1,{"a":-Infinity}]}');
  expect(reviseJson(plain, { list: [2n] })).toBe('{"list":[2]}');
  const revised = JSON.parse(
    reviseJson(json, { ...JSON.parse(String(json)), new: "a sk-revise-0123456789" }),
  );
  expect(revised).toMatchObject({ old: "sk-revise-0123456789", new: redact("a sk-revise-0123456789") });
  expect(revised.new).not.toContain("sk-revise");
});

test("revised JSON always reads as the new value", async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(0, 1.5, null, true, "", '"]}\\', "é🐦"),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "1", '"', "__proto__", "constructor", "toJSON"), tie("value")),
    ),
  }));
  await fc.assert(
    fc.property(value, value, fc.nat(2), (before, after, indent) => {
      const revised = reviseJson(Buffer.from(JSON.stringify([before, before], null, indent)), [
        after,
        before,
      ]);
      const sorted = (json) => JSON.stringify(JSON.parse(json), ["a", "1", '"', "constructor", "toJSON"]);
      expect(sorted(revised)).toBe(sorted(JSON.stringify([after, before])));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

describe.for(["eval", "json"])("a .%s log", (format) => {
  async function newLog() {
    const source = jsonLog([bare(1), bare(2)]);
    const path = join(dirname(source), "logs", `log.${format}`);
    await assay.convertEvalLog(source, path);
    return path;
  }
  const filesBeside = (path) => fs.readdirSync(dirname(path));

  test("is left alone by a change that throws or sets nothing", async () => {
    const path = await newLog();
    const { ino } = fs.statSync(path);
    const failing = assay.changeEvalLog(path, (_log, edit) => {
      edit.setSample(bare(1, { target: "b" }));
      throw new Error("no");
    });
    await expect(failing).rejects.toThrow("no");
    expect(await assay.changeEvalLog(path, (log) => log.sampleCount)).toBe(2);
    expect([fs.statSync(path).ino, filesBeside(path)]).toEqual([ino, [`log.${format}`]]);
  });

  test("keeps its mode and its links, and an open log keeps its content", async () => {
    const path = await newLog();
    const link = join(dirname(path), `latest.${format}`);
    fs.symlinkSync(path, link);
    fs.chmodSync(path, 0o600);
    const open = await assay.openEvalLog(path);
    await assay.changeEvalLog(link, (_log, edit) => edit.setSample(bare(2, { target: "b" })));
    expect([(await open.sample(2))?.target, (await assay.readEvalLogSample(path, 2)).target]).toEqual([
      "a",
      "b",
    ]);
    expect(fs.statSync(path).mode & 0o777).toBe(0o600);
    open.close();
    await expect(open.sample(1)).rejects.toThrow("closed");
  });

  test("loses no edit among several processes, after one was killed in the middle of its own", async () => {
    const path = await newLog();
    const hang = `await assay.changeEvalLog(path, (log, edit) => { edit.setSample({ id: 9, epoch: 1, input: "", target: "" });
      console.log("held"); return new Promise(() => {}); })`;
    const killed = start(process.execPath, inScript(hang, path));
    await vi.waitUntil(() => killed.seen.stdout.includes("held"), { timeout: 60_000 });
    killed.signalGroup("SIGKILL");
    await killed.ended;
    const edits = `await Promise.all([1, 2, 3, 4, 5].map((n) => assay.changeEvalLog(path, (log, edit) =>
      edit.setHeader({ ...log.header, tags: [...log.header.tags, me + n] }))))`;
    const ended = await Promise.all(
      ["a", "b", "c"].map((me) => run(process.execPath, inScript(edits, path, me))),
    );
    expect(ended.map(({ output }) => output)).toEqual(["", "", ""]);
    const { tags, samples } = await assay.readEvalLog(path);
    expect([new Set(tags).size, samples.length, filesBeside(path)]).toEqual([15, 2, [`log.${format}`]]);
  });

  test("that something else writes meanwhile stays, and the change is saved beside it", async () => {
    const path = await newLog();
    const error = await assay
      .changeEvalLog(path, async (log, edit) => {
        edit.setSample(bare(1, { target: "ours" }));
        await assay.writeEvalLog(path, { ...log.header, samples: [bare(1, { target: "theirs" })] });
      })
      .catch((caught) => caught);
    const beside = /The changed log is (.*)\.$/.exec(error.message)![1];
    const targets = [path, beside].map(async (file) => (await assay.readEvalLogSample(file, 1)).target);
    expect(await Promise.all(targets)).toEqual(["theirs", "ours"]);
  });

  test("is whole when two writers overlap, and gets what a generator fills in", async () => {
    const path = await newLog();
    const write = (name) => {
      const log = { ...HEADER, tags: [], samples: samples() } as any;
      async function* samples() {
        for (let id = 1; id <= 30; id++) yield bare(id, { input: name.repeat(50_000), metadata: { x: NaN } });
        expect((await assay.readEvalLog(path)).samples.length).toBeOneOf([2, 30]);
        log.tags = [name];
      }
      return assay.writeEvalLog(path, log);
    };
    await Promise.all([write("a"), write("b")]);
    const { tags, samples } = await assay.readEvalLog(path);
    expect(samples.map(({ input, metadata }) => [input[0], metadata.x])).toEqual(
      Array(30).fill([tags[0], NaN]),
    );
    expect(filesBeside(path)).toEqual([`log.${format}`]);
  });
});

test("a name of no format, and a sample with no id, are refused", async () => {
  const path = jsonLog([bare(1)]);
  await expect(assay.writeEvalLog(`${path}.txt`, HEADER as any)).rejects.toThrow(
    "has to end in .eval or .json",
  );
  await expect(assay.writeEvalLog(path, { ...HEADER, samples: [{}] } as any)).rejects.toThrow('with an "id"');
  expect((await assay.readEvalLog(path)).samples).toHaveLength(1);
});
