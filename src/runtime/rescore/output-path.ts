import { extname } from "node:path";
import * as z from "zod";
import { SetupError } from "../../core/errors.js";
import { type ChangingLog, withLogEditor } from "../../log/change-log.js";
import { kindOf, locate } from "../../log/location.js";
import type { LogEditor } from "../../log/log-edit.js";

export const outputSchema = z.union([z.string().min(1), z.instanceof(URL)], "expected a path").optional();

/** Where a changed log goes: by default beside it, under a free name. Only the log itself is ever written over. */
export async function chooseOutput(path: string | URL, output: string | URL | undefined): Promise<string> {
  const location = locate(path);
  if (output === undefined) {
    const extension = extname(location);
    const stem = location.slice(0, location.length - extension.length).replace(/-scored\d*$/, "");
    for (let count = 1; ; count++) {
      const name = `${stem}-scored${count > 1 ? count : ""}${extension}`;
      if ((await kindOf(name)) === undefined) return name;
    }
  }
  const chosen = locate(output);
  if (chosen !== location && (await kindOf(chosen)) !== undefined)
    throw new SetupError(`${chosen} exists already. Delete it, or choose another name.`);
  return chosen;
}

/** As `changeEvalLog`, into the place that `chooseOutput` gives, which `change` is told. */
export async function changeInto<Result>(
  path: string | URL,
  output: string | URL | undefined,
  change: (log: ChangingLog, edit: LogEditor, location: string) => Promise<Result>,
): Promise<Result> {
  const location = await chooseOutput(path, output);
  const taken = new Error("taken");
  try {
    return await withLogEditor(
      path,
      async (log, edit) => {
        // Another change may have chosen the same name, and had its turn first.
        if (location !== locate(path) && (await kindOf(location)) !== undefined) throw taken;
        return change(log, edit, location);
      },
      { output: location },
    );
  } catch (error) {
    if (error === taken) return changeInto(path, output, change);
    throw error;
  }
}
