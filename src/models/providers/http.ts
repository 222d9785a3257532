import type { IncomingHttpHeaders, RequestOptions } from "node:http";
import { urlToHttpOptions } from "node:url";
import { clearTimeout, setTimeout } from "../../core/clock.js";
import { routeTo } from "../../core/http-agent.js";
import { onAbort } from "../../core/on-abort.js";
import { ModelError, TransientError } from "../provider.js";
import { DEFAULT_TIMEOUT_SECONDS } from "./request.js";

const MAX_REPLY_MEGABYTES = 256;

export interface HttpLimits {
  /** Without one, only a long silence ends the request, so that a reply which is still streaming is never thrown away. */
  timeoutSeconds?: number;
  maxMegabytes?: number;
  signal?: AbortSignal;
}

export interface HttpRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  /** Text goes out in one write with the headers. */
  payload: string | Buffer;
}

export interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
}

const addresses = new WeakMap<URL, RequestOptions>();

/** Uses `node:http`, which costs a fraction of `fetch` and is not what a test stubs. Follows no redirect. */
export function sendHttp(
  { method, url, headers, payload }: HttpRequest,
  limits: HttpLimits,
): Promise<HttpReply> {
  const { signal, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, maxMegabytes = MAX_REPLY_MEGABYTES } = limits;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const { client, agent } = routeTo(url);
    const { protocol, hostname, port, path, auth } = addresses.getOrInsertComputed(url, urlToHttpOptions);
    // Node copies these several times over, so they hold no more than they must.
    const request = client.request({ protocol, hostname, port, path, auth, method, agent, headers });
    const fail = (error: unknown): void => {
      stopWatching();
      reject(error);
      request.destroy();
    };
    const stopListening = signal && onAbort(signal, () => fail(signal.reason));
    const timer = setTimeout(
      () => fail(new TransientError(`no reply in ${timeoutSeconds} s`)),
      timeoutSeconds * 1000,
    );
    const stopWatching = (): void => {
      clearTimeout(timer);
      stopListening?.();
    };
    request.on("error", fail).on("response", (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      response.on("error", fail).on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (limits.timeoutSeconds === undefined) timer.refresh();
        if (size > maxMegabytes * 1e6) fail(new ModelError(`the reply is larger than ${maxMegabytes} MB`));
      });
      response.on("end", () => {
        stopWatching();
        resolve({
          status: response.statusCode ?? 0,
          headers: response.headers,
          bytes: chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks),
        });
      });
    });
    request.end(payload);
  });
}
