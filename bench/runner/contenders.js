import { execFileSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";

const bench = join(import.meta.dirname, "..");
const repo = join(bench, "..");
const folder = (name) => join(bench, "contenders", name);
const node = (...args) => [process.execPath, ...args];
const vitest = (home, ...args) =>
  node(join(home, "node_modules/vitest/vitest.mjs"), "run", "--reporter=default", ...args);
const flag = (name, value) => (value === undefined ? [] : [name, String(value)]);
const printedAccuracy = /accuracy +0\.800\b/;

function npmInstall(cwd) {
  if (existsSync(join(cwd, "node_modules"))) return;
  const args = ["install", "--no-package-lock", "--legacy-peer-deps", "--ignore-scripts", "--no-audit"];
  execFileSync("npm", args, { cwd, stdio: ["ignore", 2, 2] });
}

/** Installs this package as it is built now, so that Vitest loads it as it would a user's copy. */
export function installOurs() {
  const installed = join(bench, "node_modules/vitest-assay");
  rmSync(installed, { recursive: true, force: true });
  for (const part of ["package.json", "dist"])
    cpSync(join(repo, part), join(installed, part), { recursive: true });
}

const ours = (env) => ({
  cwd: folder("assay"),
  command: () => vitest(repo, "--project", "evals"),
  env: ({ connections, isCached }) => ({
    ...env,
    ASSAY_MAX_CONNECTIONS: connections,
    ASSAY_CACHE: isCached ? "on" : "off",
  }),
  reset: () => rmSync(join(folder("assay"), ".assay"), { recursive: true, force: true }),
  hasCache: true,
  score: printedAccuracy,
});

/** Each runs on its fastest documented settings. `score` is what it prints when it has scored 0.8. */
export const contenders = {
  assay: ours({}),
  "assay-sdk": ours({ BENCH_SDK: "1" }),
  "one-test": {
    cwd: folder("floor"),
    command: () => vitest(repo, "one-test"),
    runs: ({ samples }) => samples === 10,
    score: /1 passed/,
  },
  "bare-tests": {
    cwd: folder("floor"),
    command: () => vitest(repo, "bare-tests"),
    runs: ({ connections }) => connections !== undefined,
    score: printedAccuracy,
  },
  "sdk-loop": {
    cwd: folder("floor"),
    command: () => node("sdk-loop.js"),
    runs: ({ connections }) => connections !== undefined,
    score: printedAccuracy,
  },
  "vitest-evals": {
    cwd: folder("vitest-evals"),
    // It does not run on Vitest 5.
    install: () => npmInstall(folder("vitest-evals")),
    command: () => vitest(folder("vitest-evals")),
    score: printedAccuracy,
  },
  evalite: {
    cwd: folder("evalite"),
    install: () => npmInstall(folder("evalite")),
    command: () => node("node_modules/evalite/dist/bin.js", "run", "--threshold", "0"),
    score: /Score +80%/,
  },
  promptfoo: {
    cwd: folder("promptfoo"),
    install: () => npmInstall(folder("promptfoo")),
    command: ({ connections, isCached }) => [
      ...node("node_modules/.bin/promptfoo", "eval", "--no-table", "--no-progress-bar", "--no-write"),
      ...flag("--max-concurrency", connections),
      ...(isCached ? [] : ["--no-cache"]),
    ],
    env: (_, { OPENAI_BASE_URL }) => ({
      // With telemetry off, it still reports that it is off. The stand-in refuses to pass that on.
      HTTPS_PROXY: new URL(OPENAI_BASE_URL).origin,
      NO_PROXY: "127.0.0.1",
      PROMPTFOO_DISABLE_TELEMETRY: "1",
      PROMPTFOO_DISABLE_UPDATE: "1",
      PROMPTFOO_DISABLE_SHARING: "1",
      PROMPTFOO_DISABLE_REMOTE_GENERATION: "1",
      PROMPTFOO_FAILED_TEST_EXIT_CODE: "0",
    }),
    hasCache: true,
    score: /passed \(80(\.0+)?%\)/,
  },
  inspect: {
    cwd: folder("inspect"),
    install: () => execFileSync(join(repo, ".ci/install-inspect"), { stdio: ["ignore", 2, 2] }),
    command: ({ connections, isCached }) => [
      join(repo, ".cache/inspect/bin/inspect"),
      ..."eval sums.py --model openai-api/mock/mock --display plain".split(" "),
      ...flag("--max-connections", connections),
      ...(isCached ? ["--cache"] : []),
    ],
    env: (_, { OPENAI_BASE_URL, HOME }) => ({
      MOCK_BASE_URL: OPENAI_BASE_URL,
      MOCK_API_KEY: "unused",
      INSPECT_LOG_DIR: HOME,
      PYTHONDONTWRITEBYTECODE: "1",
    }),
    hasCache: true,
    score: printedAccuracy,
  },
};
