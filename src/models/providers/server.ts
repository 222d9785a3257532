import { describeValue, MissingKeyError, SetupError } from "../../core/errors.js";
import { proxyVariable } from "../../core/http-agent.js";
import { publicURL, registerCredentials, registerSecret } from "../../core/redact.js";
import { beginHttp, endHttp } from "../../core/trace/http-action.js";
import { digest, headersIdentity } from "../calls/cache-key.js";
import type { ModelRequest, ProviderOptions } from "../provider.js";
import { type FailedReply, networkFailure, replyFailure } from "./failure.js";
import { type HttpLimits, type HttpReply, type HttpRequest, sendHttp } from "./http.js";

/** Where a provider is, and which variables say otherwise. */
export interface Home {
  /** The first that is set wins, as among `keyVariables`. */
  urlVariables: readonly string[];
  keyVariables: readonly string[];
  url?: string;
  /** Completes a base URL that is only a host. */
  path?: string;
  isKeyOptional?: boolean;
}

const answeredOrigins = new Set<string>();

function firstSet(variables: readonly string[]): string | undefined {
  return variables.find((variable) => process.env[variable]?.trim());
}

/** The base URL that the environment's key belongs to. */
function homeURL(home: Pick<Home, "url" | "urlVariables">): string {
  return process.env[firstSet(home.urlVariables) ?? ""]?.trim() ?? home.url ?? "";
}

export function parseHttpURL(text: string): URL | undefined {
  return /^\s*https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

/** One model's server: its address, its key, and what its failures mean. */
export class Server {
  readonly model: string;
  /** Without credentials. */
  readonly baseURL: string | undefined;
  /** Stands for the base URL's query, which may choose the model. */
  readonly query: string | undefined;
  /** It is not the host that the environment's credentials belong to. */
  readonly isAway: boolean;
  readonly #url: URL | undefined;
  readonly #givenURL: string;
  readonly #home: Home;
  readonly #apiKey: string | undefined;
  readonly #endpoints = new Map<string, URL>();
  #access: { url: URL; key: string | undefined; keySource: string } | undefined;

  constructor(model: string, home: Home, options: ProviderOptions) {
    this.model = model;
    this.#home = home;
    this.#apiKey = options.apiKey;
    this.#givenURL = options.baseURL?.trim() ?? homeURL(home);
    this.#url = parseHttpURL(this.#givenURL);
    if (this.#url?.pathname === "/" && home.path !== undefined) this.#url.pathname = home.path;
    this.baseURL = this.#url && publicURL(this.#url);
    const query = Object.fromEntries(this.#url?.searchParams ?? []);
    registerCredentials(Object.entries(query));
    this.query = this.#url?.search ? digest(headersIdentity(query)) : undefined;
    this.isAway = isAway(home, options);
  }

  /** Throws if there is no address or no key. */
  access(): { url: URL; key: string | undefined; keySource: string } {
    if (this.#access !== undefined) return this.#access;
    const url = this.#url;
    const { urlVariables, keyVariables, isKeyOptional, path = "/v1" } = this.#home;
    if (url === undefined) {
      const problem =
        this.#givenURL === ""
          ? "needs a base URL"
          : `cannot use the base URL ${describeValue(this.#givenURL)}`;
      throw new SetupError(
        `${this.model} ${problem}. Set ${urlVariables[0]} or "baseURL", such as http://localhost:8000${path}.`,
      );
    }
    const variable = this.#apiKey === undefined ? (firstSet(keyVariables) ?? keyVariables[0]) : undefined;
    const keySource = variable ?? 'the "apiKey" option';
    const key = (variable === undefined ? this.#apiKey : process.env[variable])?.trim();
    if (!key && !isKeyOptional) {
      const advice =
        this.#home.url === undefined ? "Set it; if the server takes no key, any text will do." : "Set it.";
      const reason =
        variable === undefined && key === undefined
          ? `The environment's key is not sent to ${url.origin}.`
          : advice;
      throw new MissingKeyError(
        `${this.model} needs an API key, and ${keySource} is ${key === undefined ? "not set" : "empty"}. ${reason}`,
      );
    }
    if (key) registerSecret(key);
    if (key && !/^[ -~]+$/.test(key))
      throw new SetupError(`${keySource} holds a character that no key has. Copy the key again.`);
    return (this.#access = { url, key: key || undefined, keySource });
  }

  /** Resolves with the body of a success, and rejects for anything else. */
  async send(request: HttpRequest, limits: HttpLimits): Promise<Buffer> {
    const { url } = request;
    const action = beginHttp(request.method, url);
    let reply: HttpReply;
    try {
      reply = await sendHttp(request, limits);
    } catch (error) {
      action?.fail(error);
      limits.signal?.throwIfAborted();
      throw networkFailure(
        `${this.model}: ${publicURL(url)}`,
        error,
        answeredOrigins.has(url.origin),
        proxyVariable(url),
      );
    }
    endHttp(action, reply.status, reply.bytes.length);
    answeredOrigins.add(url.origin);
    if (reply.status >= 300) throw this.failure({ ...reply, body: reply.bytes.toString() }, url);
    return reply.bytes;
  }

  /** An SDK's URL with the base URL's query, in which a gateway may want its version. The SDKs drop it. */
  endpoint(href: string): URL {
    return this.#endpoints.getOrInsertComputed(href, () => {
      const url = new URL(href);
      for (const [name, value] of this.access().url.searchParams) url.searchParams.append(name, value);
      return url;
    });
  }

  postJson(path: string, body: object, request: Pick<ModelRequest, "config" | "signal">): Promise<Buffer> {
    const { url: base, key } = this.access();
    const url = this.#endpoints.getOrInsertComputed(path, () =>
      Object.assign(new URL(base), { pathname: base.pathname.replace(/\/*$/, path) }),
    );
    const headers: Record<string, string> = { "content-type": "application/json" };
    if (key) headers.authorization = `Bearer ${key}`;
    Object.assign(headers, request.config.extraHeaders);
    const payload = JSON.stringify(body);
    return this.send(
      { method: "POST", url, headers, payload },
      { timeoutSeconds: request.config.timeout, signal: request.signal },
    );
  }

  failure(reply: FailedReply, url: URL = this.access().url): Error {
    return replyFailure(`${this.model}: ${publicURL(url)}`, reply, this.access().keySource);
  }
}

/** A key in the environment belongs to the provider's own host. It must not follow a URL in some eval file elsewhere. */
export function serverAt(model: string, home: Home, options: ProviderOptions): Server {
  return new Server(model, isAway(home, options) ? { ...home, keyVariables: [] } : home, options);
}

export function isAway(home: Pick<Home, "url" | "urlVariables">, { baseURL }: ProviderOptions): boolean {
  return baseURL !== undefined && parseHttpURL(baseURL)?.origin !== parseHttpURL(homeURL(home))?.origin;
}
