// Sending a request, and sending it again where that is safe.

const CAPTURE = "/api/thoughts";
const CAPTURE_BATCH = "/api/thoughts/batch";
const PASSING_STATUSES = [429, 502, 503, 504];
const FIRST_PAUSE_SECONDS = 0.25;
const LONGEST_PAUSE_SECONDS = 60;

/** The server refused or failed. `code` is stable, and `message` names the cause and the remedy. */
export class ThoughtkeepError extends Error {
  override name = "ThoughtkeepError";

  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly retryAfter = 0,
  ) {
    super(detail);
  }
}

export interface Options {
  /** Seconds for each try; 60 by default. */
  timeout?: number;
  /** Further tries of a read or a capture if the network or the server fails; 4 by default. */
  retries?: number;
}

/** A server and a key. */
export class Transport {
  readonly #url: string;
  readonly #apiKey: string;
  readonly #options: Options;

  constructor(url: string, apiKey: string, options: Options = {}) {
    this.#url = url.replace(/\/$/, "");
    this.#apiKey = apiKey;
    this.#options = options;
  }

  /** The JSON reply of any route. */
  async call<Reply>(method: string, path: string, parts: { body?: unknown; query?: object } = {}): Promise<Reply> {
    const captures = method === "POST" && (path === CAPTURE || path === CAPTURE_BATCH);
    const body = JSON.stringify(captures ? identified(path, parts.body) : parts.body);
    const url = this.#url + path + queryString(parts.query ?? {});
    const retries = captures || method === "GET" ? (this.#options.retries ?? 4) : 0;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#send(method, url, body);
      } catch (error) {
        const refusal = error instanceof ThoughtkeepError ? error : undefined;
        if (attempt >= retries || (refusal && !PASSING_STATUSES.includes(refusal.status))) throw error;
        const pause = Math.max(FIRST_PAUSE_SECONDS * 2 ** attempt, refusal?.retryAfter ?? 0);
        await new Promise((wake) => setTimeout(wake, 1000 * Math.min(pause, LONGEST_PAUSE_SECONDS)));
      }
    }
  }

  async #send(method: string, url: string, body: string | undefined) {
    const reply = await fetch(url, {
      method,
      body,
      headers: { Authorization: `Bearer ${this.#apiKey}`, ...(body && { "Content-Type": "application/json" }) },
      signal: AbortSignal.timeout(1000 * (this.#options.timeout ?? 60)),
    });
    if (reply.ok) return reply.status === 204 ? undefined : reply.json();
    // A proxy in between answers in a form of its own.
    const ours = reply.headers.get("Content-Type")?.startsWith("application/problem+json");
    const { code = "http_error", detail = reply.statusText } = ours ? await reply.json() : {};
    throw new ThoughtkeepError(reply.status, code, detail, Number(reply.headers.get("Retry-After")) || 0);
  }
}

/** A value as one segment of a path. */
export function segment(value: string | number): string {
  return encodeURIComponent(value);
}

/** Gives each thought a `client_id`, by which the server knows a second try from a second thought. */
function identified(path: string, body: unknown): object {
  const sent = body as { thoughts: unknown[]; client_id?: string | null };
  if (path === CAPTURE_BATCH) return { ...sent, thoughts: sent.thoughts.map((each) => identified(CAPTURE, each)) };
  // Not `randomUUID`, which a browser withholds from pages on plain HTTP.
  return { ...sent, client_id: sent.client_id ?? crypto.getRandomValues(new Uint32Array(4)).join("-") };
}

function queryString(query: object): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, `${each}`]));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}
