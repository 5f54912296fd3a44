import { performText } from "./module.js";
import type { Bytes } from "./platform.js";
import type { Type } from "./values.js";

/** An argument or a result, as the source declares it. */
export interface Declaration {
  name: string;
  type: Type;
}

/** A parameter set. Two with one hash take the same keys. */
export interface Parameters {
  name: string;
  hash: string;
  /** Its file. */
  json: string;
}

/** The contents of a signature file: all that a client needs to know of a program. */
export class Signature {
  readonly name: string;
  /** The secret ones, which a client gives. */
  readonly arguments: Declaration[];
  /** The names of the public ones. */
  readonly serverArguments: string[];
  readonly results: Declaration[];
  readonly parameters: Parameters;
  readonly #file: Bytes;

  /** Refuses one whose parameter set has less than 128 bits of security. */
  static async fromBytes(file: Uint8Array): Promise<Signature> {
    const copy = new Uint8Array(file);
    return new Signature(copy, JSON.parse(await performText("describe_signature", copy)));
  }

  private constructor(file: Bytes, description: Signature) {
    this.#file = file;
    this.name = description.name;
    this.arguments = description.arguments;
    this.serverArguments = description.serverArguments;
    this.results = description.results;
    this.parameters = description.parameters;
  }

  toBytes(): Bytes {
    return this.#file.slice();
  }
}
