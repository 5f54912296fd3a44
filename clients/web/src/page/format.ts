// Values and quantities as a visitor reads them.

import type { Type, Value } from "../index.js";

export function formatValue(value: Value, type: Type): string {
  if (value instanceof Uint8Array) return formatHex(value);
  if (type.kind === "record") {
    const fields = type.fields.map(({ name, type }, at) => {
      const member = Array.isArray(value) ? value[at] : (value as Record<string, Value>)[name];
      return `${name}: ${formatValue(member as Value, type)}`;
    });
    return `{${fields.join(", ")}}`;
  }
  if (type.kind === "array" || type.kind === "rows") {
    return `[${(value as Value[]).map((each) => formatValue(each, type.element)).join(", ")}]`;
  }
  return type.kind === "text" ? JSON.stringify(value) : String(value);
}

export function formatHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(" ");
}

export function formatSize(bytes: number): string {
  if (bytes < 1e4) return `${bytes.toLocaleString("en")} bytes`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(0)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function formatTime(milliseconds: number): string {
  return milliseconds < 1e3
    ? `${Math.ceil(milliseconds)} ms`
    : `${(milliseconds / 1e3).toFixed(1)} s`;
}
