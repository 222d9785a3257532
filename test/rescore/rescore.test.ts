import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import {
  accuracy,
  atLeast,
  calibrate,
  changeEvalLog,
  ci,
  editScore,
  frequency,
  grouped,
  includes,
  match,
  maxScore,
  metric,
  modelGradedQA,
  passAt,
  readEvalLog,
  recomputeMetrics,
  reducer,
  rescore,
  scorer,
  stderr,
} from "../../src/entries/core.js";
import { withEvalLog } from "../../src/log/open-log.js";
import { eachSample } from "../../src/runtime/rescore/each-sample.js";
import { bare, jsonLog } from "../log/support.js";
import { metricsOf, runTask } from "../support/evaluate.js";
import { scratch } from "../support/project.js";
import { chatServer } from "../support/servers.js";
import { quiz, quizLog, verdictOf } from "./support.js";

const again = (path, options) => rescore(path, { root: scratch(), ...options });
const author = "model-labelled";
const scorerSpans = ({ events }) => events.filter(({ type }) => type === "scorer").map(({ name }) => name);

test("appends scores to a new log, and runs no solver", async () => {
  const solver = vi.fn(quiz.solver);
  const path = await quizLog({ solver, thresholds: { accuracy: { min: 0.8 } } });
  const bytes = readFileSync(path);
  const result = await again(path, { scorer: [includes(), match({ location: "begin" })] });

  expect(solver).toHaveBeenCalledTimes(4);
  expect(readFileSync(path).equals(bytes)).toBe(true);
  expect(result).toMatchObject({ location: path.replace(".eval", "-scored.eval"), scored: 4, skipped: 0 });
  const log = await readEvalLog(result.location);
  expect(metricsOf(log)).toMatchObject({
    match: { accuracy: 0.75 },
    includes: { accuracy: 1 },
    match1: { accuracy: 1 },
  });
  expect(scorerSpans(log.samples[0]!)).toEqual(["match", "includes", "match1"]);
  expect(verdictOf(result).failures).toEqual(["match.accuracy 0.750 is below the minimum 0.8"]);
  expect((await again(path, { scorer: includes() })).location).toMatch(/-scored2\.eval$/);
});

test("replacing gives what a run with the new scorer would have", async () => {
  const task = { epochs: 3, reducer: [passAt(2), maxScore()], thresholds: { "max.accuracy": { min: 0.8 } } };
  const { location } = await again(await quizLog(task), { scorer: includes(), mode: "replace" });
  const [log, fresh] = [await readEvalLog(location), await runTask({ ...quiz, ...task, scorer: includes() })];
  expect(log.results).toEqual(fresh.results);
  expect(log.reductions).toEqual(fresh.reductions);
  expect(log.eval.scorers).toEqual(fresh.eval.scorers);
  expect(log.samples.map(({ scores }) => scores)).toEqual(fresh.samples.map(({ scores }) => scores));
  expect(scorerSpans(log.samples[0]!)).toEqual(["includes"]);
});

test("scorers see the values that they saw in the run, and cannot change the log", async () => {
  const value = fc
    .jsonValue({ maxDepth: 2 })
    .filter((one) => one !== null && one !== "" && !/\d{15}|e\+/.test(JSON.stringify(one)))
    .map((one) => JSON.parse(JSON.stringify(one)));
  const rows = await fc.sample(fc.tuple(value, value, value), { seed: 7, numRuns: 60 });
  const cases = [...rows, ['{"a":1}', [1, 2], "[1]"], [7, 7, false]];
  const seen = new Map();
  const spy = ({ sampleId, input, target, output, store, metadata, messages }) => {
    seen.set(sampleId, structuredClone({ input, target, output, store, metadata, messages }));
    return { value: 1 };
  };
  const path = await quizLog({
    dataset: cases.map(([input, target], id) => ({ id, input: { input }, target })),
    solver: ({ sampleId, store }) => (store.set("note", [sampleId]), cases[sampleId]![2]),
    scorer: spy,
  });
  const live = new Map(seen);
  seen.clear();
  const vandal = ({ messages }) => ({ value: messages.splice(0).length });
  const { location } = await again(path, { scorer: [spy, vandal] });
  expect(seen).toEqual(live);
  expect((await readEvalLog(location)).samples[0]?.messages).not.toEqual([]);
});

describe("people's edits", () => {
  const edited = async () => {
    const path = await quizLog();
    await editScore(path, { id: 1, score: "match", value: "I", author });
    await editScore(path, { id: 4, score: "match", value: "C", author });
    await editScore(path, { id: 2, score: "human", value: "C", author });
    return path;
  };
  const replacement = { scorer: { match: includes() }, mode: "replace" };

  test("outlive the score that they were made to, and label the new scorer", async () => {
    const { location, keptEdits, header } = await again(await edited(), replacement);
    expect(keptEdits).toBe(2);
    expect(metricsOf(header)).toMatchObject({ match: { accuracy: 0.75 }, human: { accuracy: 1 } });
    expect(await calibrate(location, { scorer: "match" })).toMatchObject({
      truePositives: 1,
      falsePositives: 1,
    });
  });

  test("stay on their samples when their scorer goes", async () => {
    const { location } = await again(await edited(), { scorer: includes(), mode: "replace" });
    const { samples } = await readEvalLog(location);
    expect(samples.map(({ scores }) => Object.keys(scores!).toSorted().join())).toEqual([
      "includes,match",
      "human,includes",
      "includes",
      "includes,match",
    ]);
  });

  test("go only when asked to", async () => {
    const { location, header } = await again(await edited(), { ...replacement, discardEdits: true });
    expect(metricsOf(header).match.accuracy).toBe(1);
    expect((await readEvalLog(location)).samples[0]?.events.map(({ event }) => event)).not.toContain(
      "score_edit",
    );
  });
});

test("scores a sample whose scorer had failed, but not one whose solver had", async () => {
  const failsOn =
    (id, fn) =>
    (state, ...rest) => {
      if (state.sampleId === id) throw new Error("down");
      return fn(state, ...rest);
    };
  const task = { scorer: { match: failsOn(2, match()) }, thresholds: { accuracy: { min: 0.6 } } };
  const mended = await again(await quizLog(task), { scorer: match(), mode: "replace" });
  expect(mended.header).toMatchObject({ status: "success", results: { completed_samples: 4 } });
  expect(verdictOf(mended).passed).toBe(true);

  const partly = await again(await quizLog({ ...task, solver: failsOn(3, quiz.solver) }), {
    scorer: match(),
    mode: "replace",
  });
  expect(partly).toMatchObject({ scored: 3, skipped: 1, header: { status: "error" } });
  expect(verdictOf(partly).failures).toEqual(["1 of 4 samples errored"]);
});

describe("judges", () => {
  const judging = (server, root) => ({
    root,
    scorer: modelGradedQA(),
    grader: "openai-compatible/judge",
    baseURL: server.baseURL,
  });

  test("run side by side, with their events and usage logged", async () => {
    const server = await chatServer(async () => {
      await vi.waitUntil(() => server.requests.length === 4, { timeout: 20_000 });
      return "GRADE: C";
    });
    const { location, usage } = await rescore(await quizLog(), judging(server, scratch()));
    const log = await readEvalLog(location);
    expect(usage.role_usage.grader?.total_tokens).toBe(20);
    expect(log.stats.role_usage).toEqual(usage.role_usage);
    expect(log.eval.model_roles?.grader?.model).toBe("openai-compatible/judge");
    expect(log.samples[0]?.model_usage["openai-compatible/judge"]?.total_tokens).toBe(5);
    expect(log.samples[0]?.events.filter(({ event }) => event === "model")).toMatchObject([
      { role: "grader" },
    ]);
  });

  test.each(["an error", "a cancellation"])("are not paid again after %s", async (fault) => {
    const controller = new AbortController();
    const server = await chatServer(() => {
      if (server.requests.length !== 4) return "GRADE: C";
      if (fault === "a cancellation") controller.abort();
      return { status: 400, body: { error: { message: "no" } } };
    });
    const [path, root] = [await quizLog(), scratch()];
    const options = { ...judging(server, root), maxSamples: 1 };
    await expect(rescore(path, { ...options, signal: controller.signal })).rejects.toThrow(
      "will not pay for them again",
    );
    expect(readdirSync(dirname(path))).toHaveLength(1);

    const { header } = await rescore(path, options);
    expect(server.requests).toHaveLength(5);
    expect(header.stats.role_usage.grader?.total_tokens).toBe(20);
    expect(readdirSync(join(root, ".assay/replies"))).toEqual([]);
  });

  test("never go to the address in a log", async () => {
    const [logged, own] = [await chatServer(() => "GRADE: C"), await chatServer(() => "GRADE: I")];
    const path = await quizLog(
      { scorer: modelGradedQA() },
      { grader: "openai-compatible/judge", baseURL: logged.baseURL },
    );
    const { header } = await again(path, { scorer: modelGradedQA(), mode: "replace", baseURL: own.baseURL });
    expect([logged.requests.length, own.requests.length]).toEqual([4, 4]);
    expect(metricsOf(header).model_graded_qa.accuracy).toBe(0);
  });
});

test("a scorer's failure is unscored, where that is allowed, and never wrong", async () => {
  const flaky = scorer("flaky", ({ sampleId }) =>
    sampleId === 2 ? Promise.reject(new Error("boom")) : { value: 1 },
  );
  const path = await quizLog();
  await expect(again(path, { scorer: flaky })).rejects.toThrow(
    "failed on 1 of 4 samples, first on sample 2: flaky: boom",
  );
  const result = await again(path, { scorer: flaky, allowErrors: 1 });
  expect(result.header.results?.scores[1]).toMatchObject({
    unscored_samples: 1,
    metrics: { accuracy: { value: 1 } },
  });
  expect(verdictOf(result).failures).toEqual([expect.stringContaining("flaky left 1 of 4 samples unscored")]);
});

test.each([
  [{}, { scorer: match }, "is a factory"],
  [{}, { scorer: { match: includes() } }, 'already has a score named "match"'],
  [{}, { thresholds: { acuracy: { min: 1 } } }, "names no metric"],
  [{}, { reducer: passAt(2) }, "needs 2 epochs"],
  [{}, { scorer: modelGradedQA() }, "no model is set to be the judge"],
  [{ dataset: [{ input: "a" }], scorer: () => ({ value: 1 }) }, {}, "needs a target"],
  [{ epochs: 2, reducer: reducer("mean", ([first]) => first!) }, {}, 'Give a "reducer"'],
])("refuses bad input and writes nothing: %#", async (task, options, message) => {
  const path = await quizLog(task);
  await expect(again(path, { scorer: includes(), ...options })).rejects.toThrow(message);
  expect(existsSync(path.replace(".eval", "-scored.eval"))).toBe(false);
});

test("writes over no file but the log itself", async () => {
  const [path, other] = [await quizLog(), await quizLog()];
  await expect(again(path, { scorer: includes(), output: other })).rejects.toThrow("exists already");
  await again(path, { scorer: includes(), output: path });
  expect(Object.keys(metricsOf(await readEvalLog(path)))).toEqual(["match", "includes"]);
});

test("metrics get a new score's metadata as the log holds it", async () => {
  const texts = metric(
    "texts",
    (scores) => scores.filter(({ score }) => typeof score.metadata?.at === "string").length,
  );
  const dated = scorer("dated", { metrics: [texts] }, () => ({ value: 1, metadata: { at: new Date(0) } }));
  const { header } = await again(await quizLog(), { scorer: dated });
  expect(metricsOf(header).dated).toEqual({ texts: 4 });
});

test("two at once each get a log of their own", async () => {
  const path = await quizLog();
  const both = await Promise.all(
    ["one", "two"].map((name) => again(path, { scorer: { [name]: includes() } })),
  );
  const logs = await Promise.all(both.map(({ location }) => readEvalLog(location)));
  expect(logs.map((log) => Object.keys(metricsOf(log)))).toEqual([
    ["match", "one"],
    ["match", "two"],
  ]);
});

test("holds only a few large samples at once", async () => {
  const path = jsonLog([1, 2, 3, 4, 5].map((id) => bare(id, { input: "x".repeat(12_000_000) })));
  let [held, most] = [0, 0];
  await changeEvalLog(path, (log) =>
    eachSample(log, { width: 64, signal: new AbortController().signal }, async () => {
      most = Math.max(most, ++held);
      await expect.poll(() => most).toBeGreaterThanOrEqual(3);
      await new Promise((resolve) => setTimeout(resolve, 100));
      held--;
    }),
  );
  expect(most).toBe(3);
});

describe("recomputeMetrics", () => {
  test("rebuilds built-ins to the same results", async () => {
    const metrics = [
      accuracy(),
      stderr({ cluster: "topic" }),
      stderr(),
      ci({ method: "bootstrap", numSamples: 50 }),
      grouped(accuracy(), "topic", { allLabel: "both" }),
      frequency({ categories: ["C", "P"] }),
    ];
    const keyed = scorer("keyed", { metrics: { "*": [accuracy()] } }, ({ sampleId }) => ({
      value: { odd: Number(sampleId) % 2, one: 1 },
    }));
    for (const task of [
      { metrics, epochs: 2 },
      { metrics, epochs: 2, reducer: [atLeast(2, { value: 0 }), passAt(1)] },
      { scorer: keyed },
    ]) {
      const log = await runTask({ ...quiz, ...task });
      expect((await recomputeMetrics(log.location)).stale).toEqual([]);
      const { results, reductions } = await readEvalLog(log.location);
      expect({ results, reductions }).toEqual({ results: log.results, reductions: log.reductions });
    }
  });

  test("keeps long answers whole in the reductions", async () => {
    const dataset = Array.from({ length: 22 }, (_, id) => ({ id, input: "q" }));
    const wordy = ({ sampleId }) => ({ value: 1, answer: `${sampleId} `.repeat(400_000) });
    const path = await quizLog({ dataset, scorer: wordy });
    await recomputeMetrics(path);
    const reductions = await withEvalLog(path, (log) => log.reductions());
    expect(
      reductions![0]!.samples.map((row) => row.answer === wordy({ sampleId: row.sample_id }).answer),
    ).toEqual(Array(22).fill(true));
  });

  test("takes the user's own, which mends what was stale", async () => {
    const wrong = metric("accuracy", (scores) => scores.filter(({ score }) => score.value === 0).length);
    const path = await quizLog({ metrics: [wrong], thresholds: { accuracy: { max: 0 } } });
    await editScore(path, { id: 4, score: "match", value: "C", author });
    const mended = await recomputeMetrics(path, { metrics: [wrong] });
    expect([mended.stale, metricsOf(mended.header), verdictOf(mended).passed]).toEqual([
      [],
      { match: { accuracy: 0 } },
      true,
    ]);
    expect((await recomputeMetrics(path)).stale).toHaveLength(1);
  });

  test("takes new reducers and thresholds", async () => {
    const path = await quizLog({ epochs: 2, solver: ({ input, epoch }) => (epoch === 1 ? input : "no") });
    const result = await recomputeMetrics(path, {
      reducer: maxScore(),
      thresholds: { accuracy: { min: 0.8 } },
    });
    expect(Object.keys(metricsOf(result.header))).toEqual(["match.max"]);
    expect(verdictOf(result).failures).toEqual(["accuracy 0.750 is below the minimum 0.8"]);
  });

  test("keeps a comparison with the baseline only while each sample's number is what it was", async () => {
    const path = await quizLog({ baseline: await quizLog() });
    expect(verdictOf(await recomputeMetrics(path, { metrics: [accuracy(), ci()] })).passed).toBe(true);
    // The accuracy stays as it is.
    await changeEvalLog(path, async (log, edit) => {
      for (const [id, value] of [
        [1, "I"],
        [4, "C"],
      ] as const)
        edit.setSample({ ...(await log.storedSample(id))!, scores: { match: { value, history: [] } } });
    });
    expect(verdictOf(await recomputeMetrics(path)).failures).toEqual([expect.stringContaining("baseline")]);
  });

  test("does not pass a run that was cut short", async () => {
    const controller = new AbortController();
    const solver = ({ input, sampleId }) => (sampleId === 3 && controller.abort(), input);
    const path = await quizLog({ solver, maxSamples: 1 }, { signal: controller.signal });
    const result = await recomputeMetrics(path, { thresholds: { accuracy: { min: 0 } } });
    expect([result.header.status, verdictOf(result).passed]).toEqual(["cancelled", false]);
  });
});
