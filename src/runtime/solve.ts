import { copyData } from "../core/copy-data.js";
import { runLimited } from "../core/run-limited.js";
import type { ExecOptions, Sandbox } from "../core/sandbox.js";
import { currentScope, type SampleScope } from "../core/scope.js";
import type { AnyState } from "../core/state.js";
import { appCallFault } from "../models/calls/app/app-call.js";
import { generateFor } from "../solvers/generate.js";
import { runSolver } from "../solvers/run-solver.js";
import { stopWatching } from "../solvers/state-changes.js";
import type { TaskPlan } from "./plan.js";

/** Runs a sample's solvers within the task's limits, and leaves in `scope.state` what is to be scored. */
export async function solve({ task, solvers }: TaskPlan, scope: SampleScope): Promise<void> {
  const { state, sandbox } = scope;
  const { signal } = state;
  // A signal for each sample costs time, so only tasks that can be stopped from outside a solver get one.
  const controller = (task.limits ?? task.approval ?? task.review) && new AbortController();
  if (controller !== undefined) {
    Object.assign(state, { signal: AbortSignal.any([signal, controller.signal]) });
    scope.sandbox = sandbox && ((name) => guarded(sandbox(name), state));
  }
  const limit = await runLimited(
    { limits: task.limits, controller, signal: controller && state.signal },
    async () => {
      const generate = generateFor(state);
      for (const solver of solvers) await runSolver(solver, state, generate);
      stopWatching(state);
    },
  );
  const fault = appCallFault(scope);
  if (fault !== undefined) throw fault;
  // A copy, since a solver that ignores its signal may go on changing its own.
  if (limit !== undefined) scope.state = { ...copyData(state), signal, limit };
}

/** Keeps a solver that has hit a limit from changing the files that are being scored. */
function guarded(inner: Sandbox, { signal: solving }: AnyState): Sandbox {
  const signalFor = ({ signal }: ExecOptions): AbortSignal | undefined => {
    if (currentScope()?.meter === undefined) return signal;
    return signal === undefined ? solving : AbortSignal.any([signal, solving]);
  };
  return {
    readFile: inner.readFile.bind(inner),
    async exec(command, options = {}) {
      currentScope()?.meter?.throwIfEnded();
      return inner.exec(command, { ...options, signal: signalFor(options) });
    },
    async writeFile(path, content) {
      currentScope()?.meter?.throwIfEnded();
      return inner.writeFile(path, content);
    },
  };
}
