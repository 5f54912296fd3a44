// What a visitor may type for a value that has no parts. The client crate checks it again.

import type { Type } from "../index.js";

export type Scalar = Exclude<Type, { kind: "array" | "rows" | "record" }>;

const INTEGER = /^([+-]?)([0-9]+|0x[0-9a-f]+)$/i;
const DECIMAL = /^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?$/i;
const NOT_FINITE = /^([+-]?inf|nan)$/i;
const LONGEST_BOUND = 20;

export function isScalar(type: Type): type is Scalar {
  return type.kind !== "array" && type.kind !== "rows" && type.kind !== "record";
}

/** What it takes, in a few words. */
export function describe(type: Scalar): string {
  switch (type.kind) {
    case "integer":
      return `a whole number, ${range(type)}`;
    case "fixed":
      return `a number, ${range(type)}`;
    case "quantized":
      return `a number, from ${briefly(type.min)} to ${briefly(type.max)}`;
    case "float":
      return `a number, as a ${type.width}-bit float`;
    case "text":
      return `text of up to ${type.capacity} bytes`;
    case "bytes":
      return `up to ${type.capacity} bytes, in hexadecimal`;
    case "date":
      return "a date";
    case "enum":
      return `one of ${type.names.join(", ")}`;
  }
}

export function accepts(type: Scalar, text: string): boolean {
  switch (type.kind) {
    case "integer": {
      const [, sign, digits] = INTEGER.exec(text) ?? [];
      if (!digits) return false;
      const value = sign === "-" ? -BigInt(digits) : BigInt(digits);
      return BigInt(type.min) <= value && value <= BigInt(type.max);
    }
    case "fixed": {
      const [value, rounding] = [Number(text), 2 ** (-type.fraction - 1)];
      return (
        DECIMAL.test(text) &&
        Number(type.min) - rounding <= value &&
        value <= Number(type.max) + rounding
      );
    }
    case "quantized":
      return DECIMAL.test(text);
    case "float":
      return DECIMAL.test(text) || NOT_FINITE.test(text);
    case "text":
      return new TextEncoder().encode(text).length <= type.capacity;
    case "bytes":
      return /^([0-9a-f]{2})*$/i.test(text) && text.length <= 2 * type.capacity;
    default:
      return text !== "";
  }
}

function briefly(bound: string): number {
  return Number(Number(bound).toPrecision(6));
}

function range({ min, max, width }: Scalar & { kind: "integer" | "fixed" }): string {
  if (max.length <= LONGEST_BOUND) return `from ${min} to ${max}`;
  return `of ${width} bits${min.startsWith("-") ? "" : ", not negative"}`;
}
