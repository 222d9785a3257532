import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { SetupError } from "../core/errors.js";
import { printable } from "../core/text.js";
import type { Listing } from "../runtime/task-listing.js";
import { launchFolder } from "./find-root.js";
import { tellingLines, type VitestCall, vitestArguments, withResultFile } from "./vitest-process.js";

/** What the eval files print as they load is dropped, unless it may explain why there is no listing. */
export async function readListing(call: VitestCall, tags: readonly string[] = []): Promise<Listing> {
  const { result, ending: output } = await withResultFile<Listing, string>(async (env) => {
    const child = spawn(process.execPath, vitestArguments({ ...call, mode: "list" }), {
      cwd: launchFolder(call.root),
      env: { ...process.env, ...call.env, ...env },
      stdio: ["ignore", "ignore", "pipe"],
    });
    return (await Promise.all([text(child.stderr), once(child, "close")]))[0];
  });
  if (result === undefined) {
    const lines = tellingLines(output);
    throw new SetupError(
      printable(
        ["Vitest could not list the evals. If its config lacks assay(), run: npx assay init", ...lines].join(
          "\n",
        ),
      ),
    );
  }
  return { ...result, tasks: result.tasks.filter((task) => tags.every((tag) => task.tags.includes(tag))) };
}
