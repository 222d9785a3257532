import type { TestProject, Vitest } from "vitest/node";

const MAX_WORKERS = 8;
/** A worker takes about 120 MB before its samples do. */
const BYTES_FOR_A_WORKER = 500e6;

/** Vitest records what the user set in fields that its types leave out. Without them, we assume that they did. */
function hasOwnWorkerCount({ config }: TestProject | Vitest): boolean {
  const given = config as { providedOptions?: { maxWorkers?: boolean }; fileParallelism?: boolean };
  return given.providedOptions?.maxWorkers !== false || given.fileParallelism === false;
}

/** Vitest counts workers by cores, but evals mostly wait for models. On two cores it would run one file at a time. */
export function raiseWorkerCount(vitest: Vitest, evalProjects: readonly TestProject[]): void {
  // A debugger has one port. A monorepo's packages do not inherit the root's count.
  if (vitest.config.inspector.enabled || hasOwnWorkerCount(vitest)) return;
  const running = vitest.projects.filter(
    ({ config }) => config.include.length + (config.includeSource?.length ?? 0) > 0,
  );
  // Projects that run together must agree on the number, and unit tests are to run as before.
  if (running.some((project) => !evalProjects.includes(project) || hasOwnWorkerCount(project))) return;
  const affordable = Math.min(MAX_WORKERS, Math.floor(process.availableMemory() / BYTES_FOR_A_WORKER));
  for (const { config } of running) config.maxWorkers = Math.max(config.maxWorkers, affordable);
}
