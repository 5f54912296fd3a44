import { ScytaleError } from "./errors.js";
import { perform, performInWorker, performText } from "./module.js";
import type { Bytes } from "./platform.js";
import type { Parameters, Signature } from "./signature.js";
import { fromJson, type Input, type Type, toJson, type Value } from "./values.js";

/** A value for each secret argument in order, or for any of them by name. */
export type Arguments = readonly Input[] | { readonly [name: string]: Input };

interface Identity {
  id: string;
  parameters: Parameters;
}

/** What either key that encrypts has. */
abstract class EncryptingKey {
  /** What a client key shares with its other keys and its ciphertexts. It is no secret. */
  readonly id: string;
  readonly parameters: Parameters;
  // Private, so that logging or serializing a key shows none of it.
  readonly #file: Bytes;

  protected constructor(file: Bytes, identity: Identity) {
    this.#file = file;
    this.id = identity.id;
    this.parameters = identity.parameters;
  }

  /** The contents of its file, as `scytale keygen` writes it. */
  toBytes(): Bytes {
    return this.#file.slice();
  }

  /** Checks the values against the signature, and gives a ciphertext file. */
  async encrypt(
    signature: Signature,
    values: Arguments,
    onWarning: (message: string) => void = console.warn,
  ): Promise<Bytes> {
    const operands = nameValues(signature, values).flatMap(([name, value]) => {
      const declared = signature.arguments.find((each) => each.name === name);
      return [name, toJson(value, declared?.type, name)];
    });
    const reply = await perform("encrypt", this.#file, signature.toBytes(), ...operands);
    const end = reply.indexOf("\n".charCodeAt(0));
    const warnings: string[] = JSON.parse(new TextDecoder().decode(reply.subarray(0, end)));
    for (const warning of warnings) onWarning(warning);
    return reply.slice(end + 1);
  }
}

/** Lets anyone encrypt for a client key. It cannot decrypt. */
export class PublicKey extends EncryptingKey {
  static async fromBytes(file: Uint8Array): Promise<PublicKey> {
    const copy = new Uint8Array(file);
    return new PublicKey(copy, JSON.parse(await performText("describe_public_key", copy)));
  }
}

/** The secret key. It serves every program on its parameter set. */
export class ClientKey extends EncryptingKey {
  /** Takes a signature's `parameters`, or a parameter file's text. A weak set is refused. */
  static async generate(parameters: Parameters | string): Promise<ClientKey> {
    const json = typeof parameters === "string" ? parameters : parameters.json;
    return ClientKey.fromBytes(await perform("generate", json));
  }

  static async fromBytes(file: Uint8Array): Promise<ClientKey> {
    const copy = new Uint8Array(file);
    return new ClientKey(copy, JSON.parse(await performText("describe_client_key", copy)));
  }

  /** Makes the file of a server key, in a worker. That takes seconds. */
  serverKey(signal?: AbortSignal): Promise<Bytes> {
    return performInWorker(["server_key", this.toBytes()], signal);
  }

  async publicKey(): Promise<PublicKey> {
    return PublicKey.fromBytes(await perform("public_key", this.toBytes()));
  }

  /** The values of a ciphertext file, in order. If its call failed a check, throws `CheckError`. */
  async decrypt(file: Uint8Array): Promise<Value[]> {
    const values: { type: Type; json: string }[] = JSON.parse(
      await performText("decrypt", this.toBytes(), file),
    );
    return values.map(({ type, json }) => fromJson(json, type));
  }

  /** The secret under which the server at `host` keeps this client's server key. */
  credential(host: string): Promise<string> {
    return performText("credential", this.toBytes(), host);
  }
}

function nameValues(signature: Signature, values: Arguments): [string, Input][] {
  if (!Array.isArray(values)) return Object.entries(values);
  const names = signature.arguments.map((each) => each.name);
  if (values.length !== names.length) {
    const message = `expected a value for each of (${names.join(", ")}), but got ${values.length}`;
    throw new ScytaleError(message, "bad_input");
  }
  return names.map((name, position) => [name, values[position]]);
}
