import type { Tinypool } from "tinypool";
import type { EditScoreOptions } from "../../runtime/rescore/edit-score.js";

let pool: Promise<Tinypool> | undefined;

/** Rewriting a large log takes seconds, in which the page must still get its answers. Edits are saved in their order. */
export async function saveEdit(location: string, options: EditScoreOptions): Promise<void> {
  pool ??= import("tinypool").then(({ Tinypool: Pool }) => {
    const filename = new URL("./edit-worker.js", import.meta.url).href;
    const started = new Pool({
      filename,
      minThreads: 0,
      maxThreads: 1,
      execArgv: [],
      idleTimeout: 60_000,
      // After a large log the thread ends at once, since the server is about to need that memory to read it again.
      maxMemoryLimitBeforeRecycle: 100_000_000,
    });
    // A failure reaches the edit that is waiting.
    return started.on("error", () => {});
  });
  await (await pool).run([location, options]);
}
