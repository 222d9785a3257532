import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { writeLicences } from "./bundle-licences.js";
import { bundleViewer } from "./bundle-viewer.js";

const source = (path) => join(import.meta.dirname, "src", path);

/** As packages, these are over a hundred files for each process to find and load, or bring in others that go unused. */
const INLINED =
  /^(?:zod|d3-dsv|eventsource-parser|fastest-levenshtein|picocolors|pure-rand|safe-stable-stringify)(?:\/|$)/;

/** What some process loads before it can do anything. */
const STARTS = {
  cli: "entries/cli.ts",
  plugin: "entries/plugin.ts",
  run: "plugin/attach.ts",
  core: "entries/core.ts",
  matchers: "entries/matchers.ts",
  index: "entries/index.ts",
};

/** Puts a module in one chunk with all that the same starts import, so that each start loads only a few files. */
function chunkByStarts() {
  let reaches;
  return (id, graph) => {
    // The command's entry awaits chunks, which must not wait for it in turn.
    if (graph.getModuleInfo(id)?.isEntry) return null;
    reaches ??= Object.entries(STARTS).map(([name, path]) => {
      const reached = new Set([source(path)]);
      for (const module of reached)
        for (const imported of graph.getModuleInfo(module)?.importedIds ?? []) reached.add(imported);
      return { name, reached };
    });
    return reaches.flatMap(({ name, reached }) => (reached.has(id) ? name : [])).join("-") || null;
  };
}

/** Every Vitest worker loads the package afresh, and a few chunks load much faster than a file for each module. */
export async function bundle(dir) {
  const { output } = await build({
    input: readdirSync(source("entries")).map((file) => source(`entries/${file}`)),
    platform: "node",
    external: (id, importer) => importer !== undefined && /^[@a-z][^:]|^node:/i.test(id) && !INLINED.test(id),
    preserveEntrySignatures: "allow-extension",
    output: {
      dir,
      cleanDir: true,
      comments: false,
      codeSplitting: {
        groups: [{ debugName: "starts", name: chunkByStarts(), includeDependenciesRecursively: false }],
      },
    },
  });
  writeLicences(
    dir,
    output.flatMap((chunk) => chunk.moduleIds ?? []),
  );
}

if (process.argv[1] === import.meta.filename) {
  const dist = join(import.meta.dirname, "dist");
  await bundle(dist);
  await bundleViewer(join(dist, "viewer"));
}
