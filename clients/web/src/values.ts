// Between JavaScript's values and the JSON that the client crate reads and writes. The crate alone
// checks and encodes them.

import { ScytaleError } from "./errors.js";

type Signedness = "signless" | "signed" | "unsigned";

/** The type of an argument or a result. The ends of a range are decimals, since they may be wide. */
export type Type =
  | { kind: "integer"; width: number; signedness: Signedness; min: string; max: string }
  | {
      kind: "fixed";
      width: number;
      signedness: Signedness;
      fraction: number;
      min: string;
      max: string;
    }
  | { kind: "float"; width: number }
  /** A real on a grid, as a trained model takes it. One outside the range is clipped. */
  | { kind: "quantized"; width: number; scale: number; offset: number; min: string; max: string }
  | { kind: "text" | "bytes"; capacity: number }
  | { kind: "date" }
  | { kind: "enum"; name: string; names: string[] }
  /** `size` elements, or for "rows" up to so many. */
  | { kind: "array" | "rows"; size: number; element: Type }
  | { kind: "record"; name: string | null; fields: { name: string; type: Type }[] };

/** What may be given for an argument. A string may spell a number, and then loses no digit. */
export type Input =
  | number
  | bigint
  | boolean
  | string
  | Date
  | ArrayLike<Input>
  | { readonly [field: string]: Input };

/** What a result is decrypted to. */
export type Value = number | bigint | string | Uint8Array | Value[] | { [field: string]: Value };

const EXACT_BITS = 53;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?[0-9][0-9.eE+-]*)/g;
const NOT_FINITE: Record<string, number> = { inf: Infinity, "-inf": -Infinity };

/** As `JSON.parse`, but each number stays text. */
export function parseExactly(text: string): Input {
  return JSON.parse(
    text.replace(STRING_OR_NUMBER, (all, number) => (number ? `"${number}"` : all)),
  );
}

/** `type` is undefined where the value does not have its shape, which the crate will say. */
export function toJson(value: Input, type: Type | undefined, name: string): string {
  if (typeof value === "bigint") return `${value}`;
  if (typeof value === "number") {
    if (type?.kind === "integer" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      throw new ScytaleError(`${value} may have been rounded; give ${name} a bigint`, "bad_input");
    }
    return numberToJson(value);
  }
  if (typeof value === "string" && /\p{Surrogate}/u.test(value)) {
    throw new ScytaleError(`argument ${name} has half of a surrogate pair`, "bad_input");
  }
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (value instanceof Date) return JSON.stringify(dayOf(value, name));
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const write = (item: Input, at: number) => toJson(item, memberType(type, at), name);
    return `[${Array.from(value as ArrayLike<Input>, write)}]`;
  }
  const fields = Object.entries(value).map(
    ([key, item]) => `${JSON.stringify(key)}:${toJson(item, memberType(type, key), name)}`,
  );
  return `{${fields}}`;
}

function memberType(type: Type | undefined, key: number | string): Type | undefined {
  if (type?.kind === "array" || type?.kind === "rows") return type.element;
  if (type?.kind !== "record") return undefined;
  if (typeof key === "number") return type.fields[key]?.type;
  const find = (spell: (name: string) => string) =>
    type.fields.find((field) => spell(field.name) === spell(key));
  return (find(String) ?? find((name) => name.toLowerCase()))?.type;
}

function numberToJson(value: number): string {
  if (Number.isNaN(value)) return '"nan"';
  if (!Number.isFinite(value)) return value > 0 ? '"inf"' : '"-inf"';
  return Object.is(value, -0) ? "-0" : `${value}`;
}

/** Any other instant is on different days in different places. */
function dayOf(date: Date, name: string): string {
  const [day, time] = date.toJSON()?.split("T") ?? [];
  if (day && time === "00:00:00.000Z") return day;
  const message = `argument ${name} takes a Date at midnight UTC, or text such as 2024-02-29`;
  throw new ScytaleError(message, "bad_input");
}

export function fromJson(text: string, type: Type): Value {
  return revive(parseExactly(text), type);
}

function revive(json: Input, type: Type): Value {
  switch (type.kind) {
    case "integer":
      return type.width > EXACT_BITS ? BigInt(json as string) : Number(json);
    case "fixed":
      return type.width > EXACT_BITS ? (json as string) : Number(json);
    case "float":
    case "quantized":
      return NOT_FINITE[json as string] ?? Number(json);
    case "bytes":
      return typeof json === "string"
        ? new TextEncoder().encode(json)
        : fromHex((json as { hex: string }).hex);
    case "array":
    case "rows":
      return (json as Input[]).map((item) => revive(item, type.element));
    case "record": {
      if (Array.isArray(json)) return type.fields.map((field, at) => revive(json[at], field.type));
      const given = json as Record<string, Input>;
      return Object.fromEntries(
        type.fields.map(({ name, type }) => [name, revive(given[name] as Input, type)]),
      );
    }
    default:
      return json as string;
  }
}

function fromHex(digits: string): Uint8Array {
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}
