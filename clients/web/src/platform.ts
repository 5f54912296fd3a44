// All that differs between browsers and Node.

import { ScytaleError } from "./errors.js";

export type Bytes = Uint8Array<ArrayBuffer>;
/** Is told how many bytes have been sent, and of how many. */
export type Progress = (sent: number, total: number) => void;

export interface Request {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: Bytes;
  progress?: Progress;
  signal?: AbortSignal;
}

export interface Reply {
  status: number;
  body: Bytes;
}

const isNode = typeof process === "object" && typeof process.versions?.node === "string";
const CHUNK_BYTES = 1 << 18;

/** The compiled client crate, which lies beside this file. */
export async function readModule(): Promise<Bytes> {
  const url = new URL("./scytale.wasm", import.meta.url);
  if (isNode) return new Uint8Array(await (await import("node:fs/promises")).readFile(url));
  const reply = await fetch(url);
  if (!reply.ok) throw new ScytaleError(`${url} is HTTP ${reply.status}`, "environment");
  return new Uint8Array(await reply.arrayBuffer());
}

/** Settles as `work` does, or as soon as the signal aborts. */
export function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** Starts `worker.js`, sends it one message, and ends it after its reply. */
export async function askWorker<T>(message: unknown, signal?: AbortSignal): Promise<T> {
  if (isNode) {
    const threads = await import("node:worker_threads");
    // The process's own flags, such as `--input-type`, may not suit a worker.
    const worker = new threads.Worker(new URL("./worker.js", import.meta.url), { execArgv: [] });
    const reply = new Promise<T>((resolve, reject) => {
      worker.once("message", resolve).once("error", reject).postMessage(message);
    });
    return unlessAborted(reply, signal).finally(() => worker.terminate());
  }
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  const reply = new Promise<T>((resolve, reject) => {
    worker.onmessage = (event) => resolve(event.data);
    worker.onerror = (event) => {
      reject(new ScytaleError(event.message ?? "a worker could not start", "environment"));
    };
    worker.postMessage(message);
  });
  return unlessAborted(reply, signal).finally(() => worker.terminate());
}

/** The worker's side of `askWorker`. */
export async function answerParent<T>(answer: (message: T) => Promise<unknown>): Promise<void> {
  if (isNode) {
    const port = (await import("node:worker_threads")).parentPort;
    port?.once("message", async (message) => port.postMessage(await answer(message)));
  } else {
    self.onmessage = async (event) => self.postMessage(await answer(event.data));
  }
}

/** Rejects only if no reply comes. */
export async function send(request: Request): Promise<Reply> {
  if (isNode) return sendFromNode(request);
  const { method, url, headers, body, progress, signal } = request;
  // `fetch` says nothing of an upload's progress.
  if (body && progress) return sendWithProgress(request, progress);
  // The credential is for this host alone, so a redirect is not followed.
  const reply = await fetch(url, { method, headers, body, signal, redirect: "error" });
  return { status: reply.status, body: new Uint8Array(await reply.arrayBuffer()) };
}

/** Node's `fetch` gives up on a reply after five minutes, and a call may take longer. */
async function sendFromNode(request: Request): Promise<Reply> {
  const { method, url, body = new Uint8Array(), progress, signal } = request;
  const http = url.startsWith("https:") ? await import("node:https") : await import("node:http");
  const headers = { ...request.headers, "Content-Length": `${body.length}` };
  return new Promise((resolve, reject) => {
    const exchange = http.request(url, { method, headers, signal }, (reply) => {
      reply.toArray().then((chunks) => {
        resolve({ status: reply.statusCode ?? 0, body: new Uint8Array(Buffer.concat(chunks)) });
        // A refusal may come before the whole body has gone.
        if (!exchange.writableEnded) exchange.destroy();
      }, reject);
    });
    exchange.on("error", reject);
    const sendFrom = (start: number) => {
      const end = Math.min(start + CHUNK_BYTES, body.length);
      if (start === end) exchange.end();
      else
        exchange.write(body.subarray(start, end), (error) => {
          if (error) return;
          progress?.(end, body.length);
          sendFrom(end);
        });
    };
    sendFrom(0);
  });
}

function sendWithProgress(request: Request, progress: Progress): Promise<Reply> {
  return new Promise((resolve, reject) => {
    request.signal?.throwIfAborted();
    const exchange = new XMLHttpRequest();
    exchange.open(request.method, request.url);
    exchange.responseType = "arraybuffer";
    for (const [name, value] of Object.entries(request.headers)) {
      exchange.setRequestHeader(name, value);
    }
    exchange.upload.onprogress = (event) => progress(event.loaded, event.total);
    exchange.onload = () => {
      resolve({ status: exchange.status, body: new Uint8Array(exchange.response) });
    };
    exchange.onerror = exchange.onabort = () => reject(new TypeError("the upload failed"));
    request.signal?.addEventListener("abort", () => exchange.abort(), { once: true });
    exchange.send(request.body);
  });
}
