import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { measure } from "./measure.js";
import { startStandIn, writeSums } from "./stand-in.js";

const bench = join(import.meta.dirname, "..");
export const vitest = join(bench, "../node_modules/vitest/vitest.mjs");
export const assay = [process.execPath, join(bench, "node_modules/vitest-assay/dist/cli.js")];

export const SUMS = 'dataset: jsonDataset("./sums.jsonl")';

/** An eval file with one task, whose options can use the package's functions by their names. */
export const evalFile = (options) => `
import { describeEval, includes, jsonDataset, match, math, mockModel, modelGradedQA, react, think } from "vitest-assay";
describeEval("sums", { ${options} });`;

export const configFile = (settings = {}, test = {}) => `import { assay } from "vitest-assay/plugin";
export default { plugins: [assay(${JSON.stringify(settings)})], test: ${JSON.stringify(test)} };`;

/**
 * Gives `work` a scratch folder with `files`, which are by name, and removes it afterwards. Call `installOurs` first.
 * `time` measures a command there, and `run` measures Vitest on its evals.
 */
export async function withFolder({ files = {}, env: variables }, work) {
  mkdirSync(join(bench, ".cache"), { recursive: true });
  const cwd = mkdtempSync(join(bench, ".cache/project-"));
  const env = { PATH: process.env.PATH, NO_COLOR: "1", ...variables };
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  const time = (command, limit) => measure(command, { cwd, env, outputFile: join(cwd, "output"), limit });
  const run = (...flags) => time([process.execPath, vitest, "run", "--project", "evals", ...flags]);
  try {
    for (const [name, text] of Object.entries(files)) write(name, text);
    return await work({ cwd, env, write, time, run });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** As `withFolder`, for a project of sums and a stand-in model. `server` has the stand-in's flags. */
export async function withProject({ samples, files, server: flags, test }, work) {
  const server = await startStandIn(flags);
  const folder = {
    files: { "vitest.config.js": configFile({ model: "openai-compatible/mock" }, test), ...files },
    env: { OPENAI_BASE_URL: server.baseURL, OPENAI_API_KEY: "unused" },
  };
  try {
    return await withFolder(folder, (project) => {
      writeSums(join(project.cwd, "sums.jsonl"), samples);
      return work({ ...project, server });
    });
  } finally {
    server.stop();
  }
}

/** Gives a command's measurements, or throws if it ended in another way than it should. */
export async function checked(measuring, exitCode = 0) {
  const measured = await measuring;
  if (measured.isCutOff || measured.exitCode === exitCode) return measured;
  throw new Error(`It exited with ${measured.exitCode}:\n${measured.output.slice(-2000)}`);
}

export const copies = (count, text) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${index}.eval.js`, text]));
