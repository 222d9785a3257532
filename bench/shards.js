// Times a run in shards, and their merge, beside the same run in one piece.
// Usage: npm run build && node bench/shards.js [--samples N] [--shards N]
import { parseArgs } from "node:util";
import { describe } from "./runner/calls.js";
import { installOurs } from "./runner/contenders.js";
import { checked, configFile, evalFile, withFolder } from "./runner/project.js";

const { values } = parseArgs({
  options: { samples: { type: "string", default: "10000" }, shards: { type: "string", default: "3" } },
});
const files = {
  "vitest.config.js": configFile(),
  "echo.eval.js": evalFile(`model: "mock/echo", scorer: match(), thresholds: { accuracy: { min: 1 } },
    dataset: Array.from({ length: ${Number(values.samples)} }, (_, n) => ({ input: "q" + n, target: "q" + n }))`),
};
const shards = Array.from({ length: Number(values.shards) }, (_, at) => `--shard=${at + 1}/${values.shards}`);

installOurs();
await withFolder({ files }, async ({ run }) => {
  console.log(`one run: ${describe(await checked(run()))}`);
  for (const flag of [...shards, "--merge-reports"])
    console.log(`${flag}: ${describe(await checked(run(flag)))}`);
});
