import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stage } from "../support/paths.js";

test("the matchers, which every test file may load, import no heavy library up front", () => {
  const imported = new Set(["./matchers.js"]);
  for (const name of imported) {
    if (!name.startsWith("./")) continue;
    const source = readFileSync(join(stage, "node_modules/vitest-assay/dist", name), "utf8");
    for (const [, next] of source.matchAll(/^import (?:.* from )?"(.+)";$/gm)) imported.add(next);
  }
  expect(imported).toContain("vitest");
  const heavy = /^(?:openai|@anthropic-ai|@pydantic|mathjs|tinypool|hyparquet)/;
  expect([...imported].filter((name) => heavy.test(name))).toEqual([]);
});
