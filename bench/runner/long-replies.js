/**
 * The source of `task()`, for code that has the package as `assay`. Each of its samples takes about `kilobytes` in a
 * log, and every other reply ends in the target.
 */
export function longReplies(samples, kilobytes) {
  // A sample holds its reply about eight times, in its messages, output, events and score.
  const length = Math.max(10, Math.round((kilobytes * 1000 - 4000) / 8));
  return `
let seed = 1;
const word = () => ((seed = (seed * 48271) % 2147483647) % 5000).toString(36);
const task = () => {
  const words = Array.from({ length: ${20_000 + length} }, word).join(" ");
  const reply = (id) => words.substr((id * 7919) % (words.length - ${length}), ${length}) + (id % 2 ? " right!" : " wrong!");
  return {
    dataset: Array.from({ length: ${samples} }, (_, index) => ({ input: String(index), target: "right" })),
    model: assay.mockModel(([{ content }]) => String(Buffer.from(reply(Number(content))))),
    scorer: assay.includes(),
  };
};`;
}

/** A body for `inNode` that runs the task into the log `name`, and returns its count of samples. */
export const runInto = (name) => `
  const { location, results } = await assay.evaluate({ name: "bench", ...task() }, { root: ".", logDir: "runs" });
  (await import("node:fs")).renameSync(location, "${name}");
  return results.completed_samples`;
