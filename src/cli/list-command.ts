import type { Command } from "commander";
import { facts } from "../core/format.js";
import { countOf, excerpt } from "../core/text.js";
import type { RunSettings } from "../runtime/settings.js";
import type { CellListing, TaskListing } from "../runtime/task-listing.js";
import { collect } from "./flags.js";
import { type Report, reports } from "./output.js";
import { readListing } from "./read-listing.js";
import { addSettingFlags, flagVariables, passedToVitest } from "./setting-flags.js";

/** The settings that change what is listed. */
const SETTINGS: (keyof RunSettings)[] = ["model", "task", "variant", "limit", "sample", "epochs"];

export function addListCommand(program: Command): void {
  const command = program
    .command("list [files...]")
    .description("list the tasks, without calling a model. Other flags go to Vitest")
    .option("--tag <tag>", "only the tasks with this tag; may be repeated", collect)
    .allowUnknownOption();
  reports(addSettingFlags(command, SETTINGS), list);
}

async function list(options: { root: string; tag?: string[] }, ...args: string[]): Promise<Report> {
  const { root, tag } = options;
  const data = await readListing(
    { root, args: passedToVitest(args, root), env: flagVariables(options) },
    tag,
  );
  const { tasks, errors } = data;
  if (errors.length > 0) process.exitCode = 1;
  const running = tasks.filter(({ isSkipped }) => !isSkipped);
  const runs = running
    .flatMap(({ cells }) => cells)
    .reduce((sum, cell) => sum + cell.samples * cell.epochs, 0);
  const lines = [
    ...tasks.flatMap((task, index) => [
      ...(task.file === tasks[index - 1]?.file ? [] : [excerpt(task.file, 200)]),
      ...describeTask(task),
    ]),
    ...errors.map((error) => `✗ ${error}`),
    tasks.length === 0
      ? "No tasks were found."
      : `\n${countOf(running.length, "task")}, ${countOf(runs, "sample")} over all models, variants and epochs`,
  ];
  return { data, text: lines.join("\n") };
}

function describeTask({ name, tags, isLive, isSkipped, cells }: TaskListing): string[] {
  const [first] = cells;
  const about = facts(
    isSkipped && "skipped",
    first && `${countOf(first.samples, "sample")}${isLive ? " and a live source" : ""}`,
    first && first.epochs > 1 && countOf(first.epochs, "epoch"),
    first?.scorers.join(", "),
    tags.map((tag) => `#${tag}`).join(" "),
  );
  const details = cells.map(describeCell).filter(Boolean);
  return [
    `  ${excerpt(name, 100)}  ${excerpt(about, 300)}`,
    ...details.map((line) => `    ${excerpt(line, 300)}`),
  ];
}

function describeCell({ model, variant, thresholds }: CellListing): string {
  const bounds = Object.entries(thresholds).flatMap(([key, { min, max }]) => [
    ...(min === undefined ? [] : [`${key} ≥ ${min}`]),
    ...(max === undefined ? [] : [`${key} ≤ ${max}`]),
  ]);
  return facts(model, variant, bounds.join(", "));
}
