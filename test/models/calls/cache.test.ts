import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { textOutput } from "../../../src/core/model.js";
import { openDatabase } from "../../../src/core/sqlite.js";
import { getModel, includes, mockModel } from "../../../src/entries/core.js";
import { digest, requestIdentity } from "../../../src/models/calls/cache-key.js";
import { cachePath, DAY } from "../../../src/models/calls/cache-store.js";
import { ProviderModel } from "../../../src/models/model.js";
import { runTask } from "../../support/evaluate.js";
import { evalFile, project, scratch } from "../../support/project.js";
import { chatServer, completion } from "../../support/servers.js";
import { modelEvents, served, twoWorkers } from "./support.js";

const rows = (...inputs) => inputs.map((input) => ({ input, target: "reply" }));
const outputs = (log) => log.samples.map(({ output }) => output.completion);

/** A project whose model never says the same thing twice. */
async function counting(reply = (count): any => `reply ${count}`) {
  let count = 0;
  const server = await chatServer(() => reply(++count));
  const root = scratch();
  const run = (task = {}, options = {}) =>
    runTask(
      { dataset: rows("a"), scorer: includes(), ...task },
      { root, model: served(server), cache: "on", ...options },
    );
  return { ...server, root, run };
}

describe("in a task", () => {
  test("a rerun makes no request, gives the same outputs and spends nothing", async () => {
    const { run, requests } = await counting();
    const first = await run({ dataset: rows("a", "b") });
    const second = await run({ dataset: rows("a", "b") });
    expect(requests).toHaveLength(2);
    expect(outputs(second)).toEqual(outputs(first));
    expect(modelEvents(first).map(({ cache }) => cache)).toEqual(["write", "write"]);
    expect(modelEvents(second).map(({ cache }) => cache)).toEqual(["read", "read"]);
    expect(first.stats.model_usage["openai-compatible/m"].total_tokens).toBe(10);
    expect(second.stats.model_usage).toEqual({});
  });

  test("it is off unless asked for", async () => {
    const { run, requests, root } = await counting();
    await run({}, { cache: undefined });
    await run({}, { cache: undefined });
    expect(requests).toHaveLength(2);
    expect(existsSync(cachePath(root))).toBe(false);
  });

  test("a row added at the top costs one request", async () => {
    const { run, requests } = await counting();
    await run({ dataset: rows("a", "b", "c") });
    await run({ dataset: rows("new", "a", "b", "c") });
    expect(requests).toHaveLength(4);
  });

  test("votes, epochs and rows with the same input are separate draws, and each is replayed", async () => {
    const { run, requests } = await counting();
    const solver = async () => {
      const votes = await Promise.all([1, 2, 3].map(() => getModel().generate("vote")));
      return votes.map((vote) => vote.completion).join();
    };
    const task = { dataset: rows("a", "a", "b"), epochs: 2, solver, maxSamples: 1 };
    const first = await run(task);
    expect(new Set(outputs(first).join().split(",")).size).toBe(18);
    expect(outputs(await run({ ...task, maxSamples: 6 }))).toEqual(outputs(first));
    expect(requests).toHaveLength(18);
  });

  test("the order of different calls does not matter", async () => {
    const { run, requests } = await counting();
    const asking = (prompts) => async () => {
      for (const prompt of prompts) await getModel().generate(prompt);
      return "reply";
    };
    await run({ solver: asking(["x", "y"]) });
    await run({ solver: asking(["y", "x"]) });
    expect(requests).toHaveLength(2);
  });

  test("two runs at once end up with the reply that a rerun sees", async () => {
    const { run } = await counting();
    const [one, other] = await Promise.all([run(), run()]);
    expect(outputs(one)).toEqual(outputs(other));
    expect(outputs(await run())).toEqual(outputs(one));
  });

  test.for([
    ["a prompt that is too long", { status: 400, body: { error: { code: "context_length_exceeded" } } }],
    ["an error", { status: 400, body: { error: { message: "no" } } }],
    [
      "a filtered reply",
      { body: completion("", { choices: [{ message: { content: "" }, finish_reason: "content_filter" }] }) },
    ],
  ])("%s is asked for again", async ([, bad]) => {
    const { run } = await counting((count) => (count === 1 ? bad : "good reply"));
    await run();
    expect(outputs(await run())).toEqual(["good reply"]);
  });

  test("a reply with no content and no reason to stop is tried again, not scored", async () => {
    const blank = completion("", { choices: [{ message: { content: null }, finish_reason: null }] });
    const { run } = await counting((count) => (count === 1 ? { body: blank } : "reply"));
    expect(outputs(await run())).toEqual(["reply"]);
  });

  test("a call that the solver repeats after an error is found by the rerun", async () => {
    const { run, requests } = await counting((count) => (count === 1 ? { status: 400, body: {} } : "reply"));
    const ask = async () => (await getModel().generate("x")).completion;
    await run({ solver: () => ask().catch(ask) });
    await run({ solver: () => ask().catch(ask) });
    expect(requests).toHaveLength(2);
  });

  test('an old reply is replaced, except under "only"', async () => {
    const { run, root } = await counting();
    await run();
    const database = openDatabase(cachePath(root));
    database.exec(`UPDATE replies SET created = created - ${8 * DAY}`);
    database.close();
    expect(outputs(await run({}, { cache: "only" }))).toEqual(["reply 1"]);
    expect(outputs(await run({}, { cacheDays: 9 }))).toEqual(["reply 1"]);
    expect(outputs(await run())).toEqual(["reply 2"]);
    expect(outputs(await run())).toEqual(["reply 2"]);
  });

  test('"only" needs no key, and a miss stops the task even where errors are allowed', async () => {
    const { run, requests, baseURL } = await counting();
    await run();
    const keyless = { cache: "only", model: getModel("openai-compatible/m", { baseURL, apiKey: "" }) };
    expect(outputs(await run({}, keyless))).toEqual(["reply 1"]);
    await expect(run({ dataset: rows("b"), failOnError: false }, keyless)).rejects.toThrow(
      "The cache has no reply for this call to openai-compatible/m",
    );
    expect(requests).toHaveLength(1);
  });

  test("a scripted model is always run", async () => {
    const { run } = await counting();
    await run({}, { model: mockModel("old") });
    expect(outputs(await run({}, { model: mockModel("new"), cache: "only" }))).toEqual(["new"]);
  });

  test("a provider's server and fingerprint are part of the key, and embeddings are cached", async () => {
    const { run } = await counting();
    let calls = 0;
    const provider = {
      name: "test/m",
      send: async () => textOutput("m", "reply"),
      embed: async () => ({ vectors: [[++calls, 0.1]] }),
    };
    const solver = async () => JSON.stringify(await getModel().embed(["x"]));
    const embed = async (extras) =>
      outputs(await run({ solver }, { model: new ProviderModel({ ...provider, ...extras }) }))[0];
    expect(await embed({})).toBe("[[1,0.1]]");
    expect(await embed({ fingerprint: "v2" })).toBe("[[2,0.1]]");
    expect(await embed({ baseURL: "http://localhost/v1" })).toBe("[[3,0.1]]");
    expect(await embed({})).toBe("[[1,0.1]]");
  });

  test("a query in the base URL is part of the key, unless it is a credential", async () => {
    const { run, baseURL } = await counting();
    const ask = async (query) =>
      outputs(await run({}, { model: served({ baseURL: `${baseURL}?${query}` }) }));
    expect(await ask("deployment=a&key=first")).toEqual(["reply 1"]);
    expect(await ask("deployment=b&key=first")).toEqual(["reply 2"]);
    expect(await ask("deployment=a&key=second")).toEqual(["reply 1"]);
  });

  test("a damaged cache is named, with the way out, before anything is paid for", async () => {
    const { run, root, requests } = await counting();
    mkdirSync(dirname(cachePath(root)), { recursive: true });
    writeFileSync(cachePath(root), "not a database, though long enough to have a header");
    await expect(run()).rejects.toThrow(/replies\.db: file is not a database.*assay cache clear/);
    expect(requests).toEqual([]);
  });
});

describe("the key", () => {
  const base = { messages: [{ role: "user", content: "a" }], tools: [], toolChoice: "none", config: {} };
  const key = (changes) => digest(requestIdentity({ ...base, ...changes }));
  const schema = (properties) => ({ responseSchema: { name: "s", json_schema: { properties } } });

  test("differs with anything that the model sees", () => {
    const keys = [
      {},
      { messages: [{ role: "system", content: "a" }] },
      { messages: [{ role: "user", content: "a " }] },
      { tools: [{ name: "t", description: "", parameters: {} }] },
      { toolChoice: "any" },
      { config: { temperature: 0 } },
      { config: { extraBody: { top_k: 1 } } },
      { config: { extraHeaders: { "anthropic-beta": "x" } } },
      { config: schema({ reason: {}, answer: {} }) },
      { config: schema({ answer: {}, reason: {} }) },
    ].map(key);
    expect(new Set(keys).size).toBe(keys.length);
  });

  test("ignores ids, credentials, patience and the order of settings", async () => {
    const settings = Object.entries({ temperature: 1, seed: 2, topP: 0.5, maxTokens: 9 });
    const orders = fc.shuffledSubarray(settings, { minLength: settings.length });
    await fc.assert(
      fc.property(orders, fc.string(), fc.nat(), (order, text, count) => {
        const extraHeaders = { Authorization: text, "x-api-key": text };
        expect(
          key({
            messages: [{ id: text, content: "a", role: "user", source: "input" }],
            config: { ...Object.fromEntries(order), maxRetries: count, timeout: count, extraHeaders },
          }),
        ).toBe(key({ config: Object.fromEntries(settings) }));
      }),
      { seed: 1 },
    );
  });
});

describe("under Vitest", () => {
  test("workers and runs share one new cache at once", async () => {
    const { env, requests } = await counting();
    const app = twoWorkers(50);
    const runs = await Promise.all([1, 2].map(() => app.evals([], { ...env, ASSAY_CACHE: "on" })));
    const paid = requests.length;
    runs.push(await app.evals([], { OPENAI_BASE_URL: env.OPENAI_BASE_URL, ASSAY_CACHE: "only" }));
    for (const { exitCode, output } of runs) expect(exitCode, output).toBe(0);
    expect(requests).toHaveLength(paid);
  });

  test("a sample that Vitest retries draws again, and a rerun replays both attempts", async () => {
    const { env, requests } = await counting();
    const app = project({
      "a.eval.ts": evalFile(`describeEval("a", { model: "openai-compatible/m" }, () =>
        sample({ input: "x" }, ({ output, expect }) => expect(output).toBe("reply 2")));`),
    });
    for (const _ of [1, 2]) {
      const { exitCode, output } = await app.evals(["--retry=1"], { ...env, ASSAY_CACHE: "on" });
      expect(exitCode, output).toBe(0);
    }
    expect(requests).toHaveLength(2);
  });

  test("an ordinary test asks again for a reply with no verdict, except under only", async () => {
    const { env, requests } = await counting((count) => (count === 1 ? "Hmm." : "GRADE: C"));
    const app = project({
      "unit.test.ts": `
        import { expect, test } from "vitest";
        import "vitest-assay/matchers";
        test("polite", () => expect("Hello").toPassJudge("Is polite"));`,
    });
    const run = (cache?) => app.vitest(["run"], { ...env, ASSAY_GRADER: "openai-compatible/m", ...cache });
    expect((await run()).exitCode).toBe(1);
    expect((await run({ ASSAY_CACHE: "only" })).output).toContain("Hmm.");
    expect([(await run()).exitCode, (await run()).exitCode]).toEqual([0, 0]);
    expect(requests).toHaveLength(2);
  });

  test("an ordinary test caches its judges only, and a retry draws again", async () => {
    const { env, requests } = await counting();
    const app = project({
      "unit.test.ts": `
        import { expect, test } from "vitest";
        import { getModel } from "vitest-assay/core";
        const ask = async (prompt, role) =>
          (await getModel("openai-compatible/m", { role }).generate(prompt)).completion;
        test("retried", { retry: 1 }, async () => expect(await ask("verdict", "grader")).toBe("reply 2"));
        test("votes", async () => expect(await ask("vote", "grader")).not.toBe(await ask("vote", "grader")));
        test.concurrent.for([1, 2])("together %i", async (_, { expect }) =>
          expect(await ask("both", "grader")).not.toBe(await ask("both", "grader")));
        test("subject", () => ask("subject"));`,
    });
    for (const total of [9, 10]) {
      const { exitCode, output } = await app.vitest(["run"], env);
      expect(exitCode, output).toBe(0);
      expect(requests).toHaveLength(total);
    }
    expect(app.read(join(".assay", ".gitignore"))).toBe("*\n");
  });
});
