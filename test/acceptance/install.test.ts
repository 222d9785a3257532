import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { version as vitestVersion } from "vitest/node";
import { needs } from "../support/needs.js";
import { repo } from "../support/paths.js";
import { run } from "../support/process.js";

const readme = readFileSync(join(repo, "README.md"), "utf8");
const quickStart = [...readme.matchAll(/```ts\n\/\/ (\S+)\n([^]*?)```/g)];
const [, shownOutput] = /```text\n.*\n([^]*?)```/.exec(readme)!;

const TSCONFIG = {
  compilerOptions: {
    strict: true,
    module: "NodeNext",
    target: "ES2023",
    noEmit: true,
    skipLibCheck: false,
    types: ["node"],
  },
};
const WRONG_TYPES = `
  import "vitest-assay/matchers";
  import { evaluate, includes } from "vitest-assay/core";
  import { expect } from "vitest";
  // @ts-expect-error an option that does not exist
  await evaluate({ name: "t", scorer: includes(), epoch: 2 });
  // @ts-expect-error not a scorer
  await expect("a").toScore("includes");
  await expect("a").not.toScore(includes(), "b");
`;

async function succeed(cwd, command, ...args) {
  const { exitCode, output, stdout } = await run(command, args, { cwd });
  expect(exitCode, output).toBe(0);
  return stdout;
}

const SOURCES = {
  async "npm pack"(folder) {
    const packed = await succeed(repo, "npm", "pack", "--silent", "--pack-destination", folder);
    return `./${packed.trim().split("\n").at(-1)}`;
  },
  "a Git URL": async () => `git+file://${repo}#${(await succeed(repo, "git", "rev-parse", "HEAD")).trim()}`,
};

describe(`the README's quick start, on Node ${process.versions.node} with Vitest ${vitestVersion}`, () => {
  needs("registry");

  // From Git, npm first installs all that the build needs.
  test.for(Object.keys(SOURCES))(
    "runs and type-checks, installed from %s",
    { timeout: 1_200_000 },
    async (source) => {
      // Outside the repository, where none of its own packages can be found.
      const folder = mkdtempSync(join(tmpdir(), "assay-install-"));
      onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
      const write = (path, content) => {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        writeFileSync(join(folder, path), content);
      };
      write("package.json", '{ "private": true, "type": "module" }');
      const tools = [
        `vitest@${vitestVersion}`,
        "typescript",
        `@types/node@${Number.parseInt(process.versions.node)}`,
      ];
      await succeed(folder, "npm", "install", "--save-dev", ...tools, await SOURCES[source](folder));

      expect(quickStart.map(([, path]) => path)).toEqual(["vitest.config.ts", "evals/support.eval.ts"]);
      for (const [, path, code] of quickStart) write(path, code);
      expect(await succeed(folder, "npx", "vitest", "run", "--project", "evals")).toContain(shownOutput);

      write("tsconfig.json", JSON.stringify(TSCONFIG));
      write("wrong-types.ts", WRONG_TYPES);
      // Other packages' declarations are checked along with ours, and their faults are not ours to fail on.
      const { stdout } = await run("npx", ["tsc"], { cwd: folder });
      expect(
        stdout
          .split("\n")
          .filter((line) => /^\S/.test(line) && !/^node_modules\/(?!vitest-assay)/.test(line)),
      ).toEqual([]);
      await succeed(folder, "npx", "tsc", "--skipLibCheck");
    },
  );
});
