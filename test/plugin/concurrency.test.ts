import { expect, test } from "vitest";
import { configWith, evalFile, project, runEvals } from "../support/project.js";
import { chatServer } from "../support/servers.js";

/** Holds requests until `limit` are in, so a run that never gets that many at once hangs, and then a little longer. */
async function gatedServer(limit) {
  const active: string[] = [];
  const peak = { samples: 0, tasks: 0 };
  let open;
  const full = new Promise((resolve) => (open = resolve));
  const server = await chatServer(async ({ messages }) => {
    const task = messages[0].content;
    active.push(task);
    peak.samples = Math.max(peak.samples, active.length);
    peak.tasks = Math.max(peak.tasks, new Set(active).size);
    if (limit(peak)) open();
    await full;
    await new Promise((resolve) => setTimeout(resolve, 15));
    active.splice(active.indexOf(task), 1);
    return "ok";
  });
  return { ...server, peak };
}

const task = (name, count, options = "") =>
  `describeEval("${name}", { model: "openai-compatible/m", dataset: Array.from({ length: ${count} }, () => ({ input: "${name}" })), ${options} });`;
const threeFiles = (count, options) => ({
  "vitest.config.ts": configWith(options, "{ maxWorkers: 3 }"),
  ...Object.fromEntries(
    ["a", "b", "c"].map((name) => [
      `${name}.eval.ts`,
      evalFile(task(`${name}1`, count) + task(`${name}2`, count)),
    ]),
  ),
});

test("maxSamples is one limit over all workers", async () => {
  // No file has enough samples to reach it alone.
  const server = await gatedServer(({ samples }) => samples >= 15);
  const { exitCode, output } = await project(threeFiles(6, "{ maxSamples: 15 }")).evals([], server.env);
  expect(exitCode, output).toBe(0);
  expect([server.peak.samples, server.requests.length]).toEqual([15, 36]);
});

test("maxTasks is one limit over all workers", async () => {
  const server = await gatedServer(({ tasks }) => tasks >= 3);
  const { exitCode, output } = await project(threeFiles(4, "")).evals([], {
    ...server.env,
    ASSAY_MAX_TASKS: "3",
  });
  expect(exitCode, output).toBe(0);
  expect([server.peak.tasks, server.requests.length]).toEqual([3, 24]);
});

const filesOfOneTask = (testConfig) => ({
  "vitest.config.ts": configWith("", testConfig),
  "unit.test.ts": `import { test } from "vitest"; test("passes", () => {});`,
  ...Object.fromEntries(["a", "b", "c"].map((name) => [`${name}.eval.ts`, evalFile(task(name, 1))])),
});

test("files run side by side, however few the cores", async () => {
  const server = await gatedServer(({ tasks }) => tasks >= 3);
  const { exitCode, output } = await project(filesOfOneTask("{}")).evals([], server.env);
  expect([exitCode, server.peak.tasks], output).toEqual([0, 3]);
});

const filesThatNameTheirWorker = (folder = "") =>
  Object.fromEntries(
    ["a", "b"].map((name) => [
      `${folder}${name}.eval.ts`,
      evalFile(`describeEval("t", { dataset: [{ input: "q" }], solver: () => "" });
        console.log("worker", process.env.VITEST_POOL_ID);`),
    ]),
  );

async function workersOf(app, args: readonly string[] = [], env = {}) {
  const { output } = await app.evals([...args, "--reporter=default"], env);
  return output.match(/^worker \d+/gm) ?? output;
}

test.for([
  ["{ maxWorkers: 1 }", [], {}],
  ["{ fileParallelism: false }", [], {}],
  ["{}", ["--maxWorkers=1"], {}],
  ["{}", ["--no-file-parallelism"], {}],
  ["{}", [], { VITEST_MAX_WORKERS: "1" }],
] as const)("the user's own count of workers holds: %s %j %j", async ([testConfig, args, env]) => {
  const app = project({ "vitest.config.ts": configWith("", testConfig), ...filesThatNameTheirWorker() });
  expect(await workersOf(app, args, env)).toEqual(["worker 1", "worker 1"]);
});

const onCores = (
  count,
  config,
) => `import os from "node:os"; import { syncBuiltinESMExports } from "node:module";
  os.availableParallelism = () => ${count}; syncBuiltinESMExports(); ${config}`;

test("a debugger gets one file at a time", async () => {
  const app = project({ ...filesThatNameTheirWorker(), "vitest.config.ts": onCores(2, configWith()) });
  expect(await workersOf(app, ["--inspect=127.0.0.1:0"])).toEqual(["worker 1", "worker 1"]);
});

test("a monorepo's root can keep its packages' files from running side by side", async () => {
  const app = project({
    ...filesThatNameTheirWorker("bot/"),
    "bot/vitest.config.ts": configWith("", `{ name: "bot" }`),
    "vitest.config.ts": onCores(2, `export default { test: { projects: ["bot"], maxWorkers: 1 } };`),
  });
  expect(await workersOf(app)).toEqual(["worker 1", "worker 1"]);
});

test("evals can run beside a project whose tests are all in its source", async () => {
  const unit = `{ test: { name: "unit", include: [], includeSource: ["lib.ts"] } }`;
  const app = project({
    ...filesThatNameTheirWorker(),
    "lib.ts": `import.meta.vitest?.test("passes", () => {});`,
    "vitest.config.ts": onCores(3, configWith("", `{ projects: [${unit}] }`)),
  });
  expect((await app.evals(["--project=unit"])).output).toMatch(/Test Files +3 passed/);
});

test("evals can run beside unit tests, which keep Vitest's count of workers", async () => {
  const server = await chatServer();
  const { exitCode, output } = await project(filesOfOneTask("{}")).evals(["--project=*"], server.env);
  expect(exitCode, output).toBe(0);
  expect(output).toMatch(/Test Files +4 passed/);
});

test("a task's own maxSamples holds within the run's", async () => {
  const server = await gatedServer(({ samples }) => samples >= 3);
  const { exitCode } = await runEvals(task("t", 20, "maxSamples: 3"), { env: server.env });
  expect([exitCode, server.peak.samples]).toEqual([0, 3]);
});

test("the slots of a worker that dies go to the others", async () => {
  const server = await chatServer();
  const app = project({
    ...threeFiles(3, "{ maxSamples: 1, maxTasks: 1 }"),
    "a.eval.ts": evalFile(
      `describeEval("dies", { dataset: [{ input: "q" }], solver: () => process.kill(process.pid, "SIGKILL") });`,
    ),
  });
  const { exitCode } = await app.evals([], server.env);
  expect([exitCode, server.requests.length]).toEqual([1, 12]);
});

test("fake timers and a stubbed fetch do not reach our clocks or requests", async () => {
  let calls = 0;
  const server = await chatServer(() => (calls++ === 0 ? { status: 500, body: "retry" } : "ok"));
  const { exitCode, output, log } = await runEvals(task("t", 2), {
    env: server.env,
    files: {
      "vitest.config.ts": configWith("", `{ setupFiles: "./fake.ts" }`),
      "fake.ts": `import { vi } from "vitest";
        vi.useFakeTimers({ now: 0 });
        vi.stubGlobal("fetch", () => { throw new Error("stubbed"); });`,
    },
  });
  expect(exitCode, output).toBe(0);
  expect(log.eval.created).not.toMatch(/^1970/);
  expect(log.samples[0].started_at).not.toMatch(/^1970/);
});
