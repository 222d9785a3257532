import { publicURL, registerCredentials } from "../../core/redact.js";
import type { ModelRequest } from "../provider.js";
import type { HttpLimits } from "./http.js";
import type { Server } from "./server.js";

/** One call's own state. The SDKs hand `fetchOptions` to `fetch` as they are. */
interface Exchange {
  server: Server;
  limits: HttpLimits;
  bytes?: Buffer;
  failure?: unknown;
}

/** What each call to an SDK must pass as its request options. */
interface SdkOptions {
  headers?: Record<string, string>;
  fetchOptions: object;
}

/** What the SDKs add from the environment, whatever the host. It often holds a gateway's key. */
function environmentHeaders(): [name: string, value: string][] {
  const { OPENAI_CUSTOM_HEADERS: openAI = "", ANTHROPIC_CUSTOM_HEADERS: anthropic = "" } = process.env;
  if (openAI === "" && anthropic === "") return [];
  return Array.from(`${openAI}\n${anthropic}`.matchAll(/^([^:\n]+):(.*)/gm), ([, name = "", value = ""]) => [
    name.trim().toLowerCase(),
    value.trim(),
  ]);
}

/** Ignores the SDK's own signal: its timers are the global ones, which a test may fake and run. */
async function exchangeFetch(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const { exchange } = init as { exchange: Exchange };
  const headers = Object.fromEntries(
    init.headers instanceof Headers ? init.headers : new Headers(init.headers),
  );
  for (const [name, value] of environmentHeaders()) {
    registerCredentials([[name, value]]);
    if (exchange.server.isAway && headers[name] === value) delete headers[name];
  }
  const encoded = typeof init.body === "string" ? undefined : new Response(init.body);
  const multipartType = encoded?.headers.get("content-type");
  if (multipartType) headers["content-type"] = multipartType;
  const payload = encoded ? Buffer.from(await encoded.arrayBuffer()) : (init.body as string);
  const url = exchange.server.endpoint(input as string);
  const request = { method: init.method ?? "GET", url, headers, payload };
  try {
    exchange.bytes = await exchange.server.send(request, exchange.limits);
  } catch (error) {
    exchange.failure = error;
    throw error;
  }
  return new Response();
}

interface ClientOptions {
  fetch: typeof fetch;
  maxRetries: number;
  timeout: number;
  dangerouslyAllowBrowser: boolean;
  logLevel: "off";
}

/** Retries and timeouts are ours. A test in jsdom looks like a browser to the SDKs. */
export function clientOptions(): ClientOptions {
  return {
    // Naming `Response` loads all of undici, so this must not happen on import.
    fetch: Object.assign(exchangeFetch, { Response }),
    maxRetries: 0,
    timeout: 86_400_000,
    dangerouslyAllowBrowser: true,
    logLevel: "off",
  };
}

export type SdkCaller<Client> = (
  request: Pick<ModelRequest, "config"> & Pick<HttpLimits, "signal" | "maxMegabytes">,
  call: (client: Client, options: SdkOptions) => { asResponse(): Promise<unknown> },
) => Promise<Buffer>;

/** The SDK, loaded on first use, makes the requests. Replies and failures are read as every other provider's are. */
export function sdkCaller<Client>(
  server: Server,
  load: (apiKey: string | undefined, baseURL: string) => Promise<Client>,
): SdkCaller<Client> {
  let loading: Promise<Client> | undefined;
  return async ({ config, signal, maxMegabytes }, call) => {
    const { key, url } = server.access();
    const client = await (loading ??= load(key, publicURL(url)));
    const exchange: Exchange = { server, limits: { timeoutSeconds: config.timeout, signal, maxMegabytes } };
    try {
      await call(client, { headers: config.extraHeaders, fetchOptions: { exchange } }).asResponse();
    } catch (error) {
      // An SDK whose timer was run early fails a call that did succeed.
      if (exchange.bytes === undefined) throw exchange.failure ?? error;
    }
    return exchange.bytes ?? Buffer.alloc(0);
  };
}
