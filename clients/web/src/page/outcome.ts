// What a finished call shows: its answer, and all that crossed the network.

import type { Bytes, Signature, Value } from "../index.js";
import { button, element, saveFile } from "./dom.js";
import { formatHex, formatSize, formatTime, formatValue } from "./format.js";

export interface Exchange {
  sent: Bytes;
  received: Bytes;
  /** Zero if the server had the key. */
  keyBytes: number;
  /** In milliseconds. */
  times: { encrypt: number; key: number; server: number; decrypt: number };
}

const BYTES_SHOWN = 32;
const LONG_ANSWER = 60;

export function showAnswer(signature: Signature, values: Value[]): HTMLElement {
  const items = signature.results.map(({ name, type }, position) => {
    const text = formatValue(values[position] as Value, type);
    const long = text.length > LONG_ANSWER && { class: "long", tabindex: "0" };
    return element("div", {}, element("dt", {}, name), element("dd", { ...long }, text));
  });
  const heading = element("h3", {}, "Decrypted answer");
  return element("div", {}, heading, element("dl", { class: "answer" }, ...items));
}

export function showExchange({ sent, received, keyBytes, times }: Exchange): HTMLElement {
  const facts = [
    ["Sent", formatSize(sent.length)],
    ["Received", formatSize(received.length)],
    ["Encrypting", formatTime(times.encrypt)],
    ["Server", formatTime(times.server)],
    ["Decrypting", formatTime(times.decrypt)],
    ...(keyBytes
      ? [["Server key, once", `${formatSize(keyBytes)} in ${formatTime(times.key)}`]]
      : []),
  ] as [string, string][];
  const items = facts.map(([name, fact]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, fact)),
  );
  // The file starts with names and parameters, and ends with ciphertext.
  const ending = `\u2026 ${formatHex(sent.subarray(-BYTES_SHOWN))}`;
  return element(
    "div",
    { class: "stack" },
    element(
      "div",
      {},
      element("h3", {}, "What was sent"),
      element("p", { class: "bytes" }, ending),
    ),
    element("dl", { class: "facts" }, ...items),
    button("Save what was sent", () => saveFile("arguments.ct", sent)),
  );
}
