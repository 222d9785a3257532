import type { Reporter, TestSpecification, Vitest } from "vitest/node";
import { newId } from "../core/ids.js";
import { registerEnvironmentSecrets } from "../core/redact.js";
import { installReporters } from "../reporters/install.js";
import { LogReporter } from "../reporters/log-reporter.js";
import { currentErrand } from "../runtime/rescore/errand.js";
import { environmentSettings } from "../runtime/settings.js";
import { errandReporter } from "./errand-reporter.js";
import { escapeGlob } from "./evals-project.js";
import { cancelOnSignal } from "./interrupt.js";
import { type LimitServer, startLimitServer } from "./limit-server.js";
import { listByLoading } from "./listing.js";
import { MainRun } from "./main-run.js";
import { redactingReporter } from "./redact-output.js";
import { loadFirst } from "./setup-module.js";
import type { FoundShards } from "./shards/find-shards.js";
import { inheritSettings, mergeShards } from "./shards/merge-run.js";
import { ShardRun } from "./shards/shard-run.js";
import { raiseWorkerCount } from "./worker-count.js";
import type { EvalsProject } from "./workspace.js";

const NOT_CODE = "!(*.js|*.jsx|*.mjs|*.cjs|*.ts|*.tsx|*.mts|*.cts)";

/** Sets up the main process's side of a run that has evals. */
export function attachToRun(vitest: Vitest, projects: readonly EvalsProject[], shards?: FoundShards): void {
  registerEnvironmentSecrets();
  listByLoading(vitest);
  if (shards !== undefined) inheritSettings(shards);
  const environment = environmentSettings();
  const evalProjects = projects.map(({ project }) => project);
  raiseWorkerCount(vitest, evalProjects);
  const isErrand = currentErrand() !== undefined;
  if (isErrand) vitest.config.reporters = [errandReporter(vitest)];
  const finishLogs = isErrand
    ? (): void => {}
    : installReporters(vitest, evalProjects, { ...projects[0]?.options, ...environment });
  vitest.config.reporters.unshift(redactingReporter(evalProjects));
  for (const project of evalProjects) loadFirst(project, "redact-setup");
  const shardRun =
    vitest.config.shard && new ShardRun(vitest, evalProjects, { ...projects[0]?.options, ...environment });
  if (shards !== undefined) mergeShards(vitest, evalProjects, shards);
  const { changed, related, watch, root } = vitest.config;
  // Those options follow imports only, and would let a change to a dataset or a prompt pass unevaluated.
  if ((changed || related) && !watch)
    vitest.config.forceRerunTriggers = [
      ...vitest.config.forceRerunTriggers,
      `${escapeGlob(root)}/**/${NOT_CODE}`,
    ];
  let limitServer: LimitServer | undefined;
  let mainRun: MainRun | undefined;
  let restoreSignals: (() => void) | undefined;

  const lifecycle: Reporter = {
    async onTestRunStart(specifications: readonly TestSpecification[]) {
      const files = specifications.filter(({ project }) => evalProjects.includes(project));
      // One file has one worker, which can count for itself.
      limitServer = files.length > 1 ? await startLimitServer() : undefined;
      restoreSignals = cancelOnSignal(vitest, finishLogs, () => mainRun?.cancel());
      const run = {
        // A merge has written its logs by now, under an id of its own.
        runId: (shards && evalProjects[0]?.getProvidedContext().assay?.runId) || newId(),
        root: vitest.config.root,
        ownerPid: process.pid,
        isWatch: vitest.config.watch,
        limitSocket: limitServer?.path,
        shard: shardRun?.shard,
        hasNameFilter:
          (vitest.getGlobalTestNamePattern() ?? files.find((file) => file.testNamePattern)) !== undefined,
      };
      // In watch mode a change may rerun unit tests alone.
      mainRun =
        files.length > 0 && !isErrand
          ? new MainRun(vitest, { ...run, settings: projects[0]?.options ?? {} })
          : undefined;
      const refusal =
        (await shardRun?.start(files)) ??
        (await mainRun?.start(
          projects,
          files.map(({ moduleId }) => moduleId),
        ));
      const isChoosing = run.hasNameFilter || files.some(({ testLines }) => testLines !== undefined);
      const wholeFiles = isChoosing ? undefined : files.map(({ moduleId }) => moduleId);
      for (const { project, options } of projects)
        project.provide("assay", { ...run, refusal, files: wholeFiles, settings: options });
    },
    async onTestRunEnd(modules, errors, reason) {
      limitServer?.close();
      const evalModules = modules.filter(({ project }) => evalProjects.includes(project));
      // Vitest calls its reporters side by side.
      await vitest.config.reporters.find((reporter) => reporter instanceof LogReporter)?.uploaded(modules);
      await mainRun?.end(evalModules, errors.length > 0, reason);
      await shardRun?.end(reason, mainRun?.endFailure);
      restoreSignals?.();
    },
  };
  vitest.config.reporters.push(lifecycle);
  // `vitest list` collects without starting a run.
  for (const { project, options } of projects) {
    project.provide("assay", {
      runId: "",
      root: vitest.config.root,
      ownerPid: process.pid,
      isWatch: vitest.config.watch,
      hasNameFilter: false,
      settings: options,
    });
  }
}
