// Calls the client crate. backends/tfhe_rs/wasm is the other side.

import { CheckError, ScytaleError } from "./errors.js";
import { askWorker, type Bytes, readModule } from "./platform.js";

interface Exports {
  memory: WebAssembly.Memory;
  push(length: number): number;
  perform(): number;
  reply(): number;
  reply_length(): number;
  clear(): void;
}

/** An operation's name, then its operands. */
type Operands = (Uint8Array | string)[];

export interface Job {
  module: WebAssembly.Module;
  operands: Operands;
}

/** If it failed, the reply is an error in JSON. */
interface Outcome {
  succeeded: boolean;
  reply: Bytes;
}

let compiled: Promise<WebAssembly.Module> | undefined;
let idle: Exports | undefined;

export async function perform(...operands: Operands): Promise<Bytes> {
  return unwrap(await run({ module: await compile(), operands }));
}

/** For what takes seconds. Its memory goes with the worker. */
export async function performInWorker(operands: Operands, signal?: AbortSignal): Promise<Bytes> {
  const job: Job = { module: await compile(), operands };
  return unwrap(await askWorker<Outcome>(job, signal));
}

export async function performText(...operands: Operands): Promise<string> {
  return new TextDecoder().decode(await perform(...operands));
}

export async function run({ module, operands }: Job): Promise<Outcome> {
  // Only an instance that ends well goes back, since a trap leaves it in any state.
  const exports = idle ?? (await instantiate(module));
  idle = undefined;
  try {
    for (const operand of operands) {
      const bytes = typeof operand === "string" ? new TextEncoder().encode(operand) : operand;
      const start = exports.push(bytes.length);
      view(exports, start, bytes.length).set(bytes);
    }
    const succeeded = exports.perform() !== 0;
    const reply = view(exports, exports.reply(), exports.reply_length()).slice();
    exports.clear();
    idle = exports;
    return { succeeded, reply };
  } catch (error) {
    const message = `the client ran out of memory, or has a bug (${error})`;
    const reply = new TextEncoder().encode(JSON.stringify({ message, code: "internal" }));
    return { succeeded: false, reply };
  }
}

function compile(): Promise<WebAssembly.Module> {
  compiled ??= readModule().then(WebAssembly.compile, (error) => {
    compiled = undefined;
    throw error;
  });
  return compiled;
}

async function instantiate(module: WebAssembly.Module): Promise<Exports> {
  const host = {
    fill_random: (start: number, length: number) => {
      crypto.getRandomValues(view(exports, start, length));
    },
  };
  const instance = await WebAssembly.instantiate(module, { host });
  const exports = instance.exports as unknown as Exports;
  return exports;
}

/** Addresses arrive as signed integers. */
function view(exports: Exports, start: number, length: number): Bytes {
  return new Uint8Array(exports.memory.buffer, start >>> 0, length >>> 0);
}

function unwrap({ succeeded, reply }: Outcome): Bytes {
  if (succeeded) return reply;
  const { message, code, kind } = JSON.parse(new TextDecoder().decode(reply));
  throw kind ? new CheckError(message, kind) : new ScytaleError(message, code);
}
