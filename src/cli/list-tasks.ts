import * as z from "zod";
import { SetupError } from "../core/errors.js";
import { optionsSchema, parseOptions } from "../core/options.js";
import { printable } from "../core/text.js";
import type { TaskListing } from "../runtime/task-listing.js";

export interface ListTasksOptions {
  /** The Vitest root. Default: the nearest folder with a Vitest config, from the current one up. */
  root?: string;
  /** Only the eval files whose path holds one of these. */
  files?: readonly string[];
  /** Only the tasks that have all of these tags. */
  tags?: readonly string[];
}

const listSchema = optionsSchema({
  root: z.string().optional(),
  files: z.array(z.string().regex(/^[^-]/, "expected a part of a path")).optional(),
  tags: z.array(z.string()).optional(),
});

/** A project's tasks, as its own Vitest finds them. It loads the eval files and their datasets, and runs no sample. */
export async function listTasks(options: ListTasksOptions = {}): Promise<TaskListing[]> {
  const { root, files, tags } = parseOptions(listSchema, options, "listTasks()");
  // Imported here, the command's code stays out of every worker, and the workers' code out of `assay run`.
  const [{ findRoot }, { readListing }] = await Promise.all([
    import("./find-root.js"),
    import("./read-listing.js"),
  ]);
  const { tasks, errors } = await readListing({ root: findRoot(root), args: files }, tags);
  if (errors.length > 0) throw new SetupError(printable(errors.join("\n")));
  return tasks;
}
