// Calls the programs of a `scytale serve`.

import { ScytaleError, ServerError } from "./errors.js";
import type { Arguments, ClientKey } from "./keys.js";
import {
  type Bytes,
  type Progress,
  type Reply,
  type Request,
  send,
  unlessAborted,
} from "./platform.js";
import { Signature } from "./signature.js";
import type { Value } from "./values.js";

export interface ConnectionOptions {
  /** What the server's `--token-file` holds. */
  token?: string;
  /** How often a request is repeated if the server is busy or has gone. By default 7. */
  retries?: number;
}

export interface UploadOptions {
  /** The file of the server key. By default a new one is made, if the server lacks it. */
  serverKey?: Uint8Array;
  /** Is called before a server key is made. */
  onKeygen?: () => void;
  onUpload?: Progress;
  /** Aborting a call stops the server's work on it. */
  signal?: AbortSignal;
}

export interface CallOptions extends UploadOptions {
  /** The seconds that the call may take at the server. */
  deadline?: number;
  /** Is told of a value that is clipped to its range. By default `console.warn`. */
  onWarning?: (message: string) => void;
}

const CREDENTIAL_HEADER = "Scytale-Credential";
// A proxy answers 502 while the server behind it restarts.
const PASSING_STATUSES = [429, 502, 503];
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 8000;

export class Connection {
  readonly url: string;
  readonly #headers: Record<string, string>;
  readonly #retries: number;
  readonly #signatures = new Map<string, Signature>();
  /** By credential, so that calls that start together upload once. */
  readonly #uploads = new Map<string, Promise<void>>();
  #hasAnswered = false;

  /** Nothing is sent until it is needed. */
  constructor(url: string | URL, { token, retries = 7 }: ConnectionOptions = {}) {
    this.url = new URL(url).href.replace(/\/$/, "");
    if (token !== undefined && !/^[!-~]+$/.test(token.trim())) {
      throw new ScytaleError("expected a token: one word of printable ASCII", "bad_input");
    }
    this.#headers = token === undefined ? {} : { Authorization: `Bearer ${token.trim()}` };
    this.#retries = retries;
  }

  /** The names of those that it serves. */
  async programs(): Promise<string[]> {
    const listing = JSON.parse(new TextDecoder().decode(await this.#request("GET", "/programs")));
    return listing.programs.map((each: { name: string }) => each.name);
  }

  /** A program's signature. One with less than 128 bits of security is refused. */
  async signature(program: string): Promise<Signature> {
    const signature =
      this.#signatures.get(program) ??
      (await Signature.fromBytes(await this.#request("GET", `${pathOf(program)}/signature`)));
    this.#signatures.set(program, signature);
    return signature;
  }

  /** Encrypts the secret arguments, has the server evaluate, and gives the decrypted results. */
  async call(
    key: ClientKey,
    program: string,
    values: Arguments,
    options: CallOptions = {},
  ): Promise<Value[]> {
    const sent = await key.encrypt(await this.signature(program), values, options.onWarning);
    return key.decrypt(await this.evaluate(key, program, sent, options));
  }

  /** Sends a ciphertext file of all secret arguments, and gives one of the results. */
  async evaluate(
    key: ClientKey,
    program: string,
    file: Uint8Array,
    options: CallOptions = {},
  ): Promise<Bytes> {
    const { deadline, signal } = options;
    const path = `${pathOf(program)}/calls${deadline === undefined ? "" : `?deadline=${deadline}`}`;
    const request = { headers: await this.#asOwner(key), body: new Uint8Array(file), signal };
    const results = await unless("no_key", this.#request("POST", path, request));
    if (results) return results;
    await this.uploadKey(key, options);
    return this.#request("POST", path, request);
  }

  /** Gives the server the server key, unless it has it. */
  async uploadKey(key: ClientKey, options: UploadOptions = {}): Promise<void> {
    const headers = await this.#asOwner(key);
    const name = headers[CREDENTIAL_HEADER];
    const { serverKey, signal } = options;
    const start = async () => {
      if (await unless("no_key", this.#request("GET", "/key", { headers, signal }))) return;
      if (!serverKey) options.onKeygen?.();
      const body = serverKey ? new Uint8Array(serverKey) : await key.serverKey(signal);
      const request = { headers, body, signal, progress: options.onUpload };
      await unless("key_exists", this.#request("PUT", "/key", request));
    };
    // Another call's upload may be aborted, and must not take this call with it.
    while (this.#uploads.has(name)) {
      await unlessAborted(Promise.allSettled([this.#uploads.get(name)]), signal);
    }
    const upload = start().finally(() => this.#uploads.delete(name));
    this.#uploads.set(name, upload);
    return upload;
  }

  /** Has the server forget the server key. A later call uploads it again. */
  async deleteKey(key: ClientKey): Promise<void> {
    await unless("no_key", this.#request("DELETE", "/key", { headers: await this.#asOwner(key) }));
  }

  async #asOwner(key: ClientKey) {
    return { [CREDENTIAL_HEADER]: await key.credential(new URL(this.url).hostname) };
  }

  /** Repeating a request is safe, since none does anything new the second time. */
  async #request(method: string, path: string, more: Partial<Request> = {}): Promise<Bytes> {
    const headers = { ...this.#headers, ...more.headers };
    if (more.body) headers["Content-Type"] = "application/octet-stream";
    for (let attempt = 0; ; attempt++) {
      let failure: ServerError;
      try {
        const reply = await send({ ...more, method, url: this.url + path, headers });
        this.#hasAnswered = true;
        if (reply.status < 300) return reply.body;
        failure = refusal(reply);
      } catch (error) {
        more.signal?.throwIfAborted();
        const cause = error instanceof Error ? (error.cause ?? error.message) : error;
        failure = new ServerError(`cannot reach ${this.url}: ${cause}`, "unreachable");
      }
      const mayPass = failure.status
        ? PASSING_STATUSES.includes(failure.status)
        : this.#hasAnswered;
      if (!mayPass || attempt >= this.#retries) throw failure;
      const pause = Math.min(FIRST_PAUSE_MS * 2 ** attempt, LONGEST_PAUSE_MS);
      await unlessAborted(new Promise((resolve) => setTimeout(resolve, pause)), more.signal);
    }
  }
}

/** A connection to the `scytale serve` at `url`. */
export function connect(url: string | URL, options?: ConnectionOptions): Connection {
  return new Connection(url, options);
}

function pathOf(program: string): string {
  return `/programs/${encodeURIComponent(program)}`;
}

function refusal({ status, body }: Reply): ServerError {
  try {
    const { code, error } = JSON.parse(new TextDecoder().decode(body));
    if (typeof code === "string") return new ServerError(String(error), code, status);
  } catch {
    // A proxy's own page, perhaps.
  }
  return new ServerError(`the reply is HTTP ${status}, and not Scytale's`, "unknown", status);
}

/** The reply, or nothing if the server refused with this code. */
async function unless(code: string, reply: Promise<Bytes>): Promise<Bytes | undefined> {
  try {
    return await reply;
  } catch (error) {
    if (error instanceof ServerError && error.code === code) return undefined;
    throw error;
  }
}
