// One program: its form, and its calls.

import {
  type ClientKey,
  type Connection,
  type Input,
  type Signature,
  storedKey,
} from "../index.js";
import { button, element, messageOf, newId } from "./dom.js";
import { makeField } from "./fields.js";
import { formatSize } from "./format.js";
import { type Exchange, showAnswer, showExchange } from "./outcome.js";

export class Card {
  readonly element: HTMLElement;
  readonly #status = element("p", { role: "status" });
  readonly #progress = element("progress", { "aria-label": "Progress", hidden: "" });
  readonly #error = element("p", { class: "error", role: "alert" });
  readonly #outcome = element("div", { class: "stack", "aria-live": "polite" });
  readonly #submit = element("button", { class: "primary" }, "Encrypt and call");
  readonly #cancel = button("Cancel", () => this.#running?.abort());
  #running?: AbortController;

  constructor(
    private readonly server: Connection,
    private readonly program: string,
    private readonly onKey: () => void,
  ) {
    const heading = element("h2", { id: newId(), tabindex: "-1" }, program);
    const attributes = { id: newId(), class: "card", "aria-labelledby": heading.id };
    this.element = element("section", attributes, heading);
    this.#cancel.hidden = true;
  }

  async load(): Promise<void> {
    try {
      this.#showForm(await this.server.signature(this.program));
    } catch (error) {
      this.element.append(
        element("p", { class: "error" }, `It cannot be called: ${messageOf(error)}`),
      );
    }
  }

  #showForm(signature: Signature): void {
    const fields = signature.arguments.map(({ name, type }) => makeField(name, type));
    const actions = element("div", { class: "actions" }, this.#submit, this.#cancel);
    const inputs = fields.map((field) => field.element);
    const form = element("form", { class: "stack", novalidate: "" }, ...inputs, actions);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#running) return;
      this.#outcome.replaceChildren();
      this.#error.textContent = this.#status.textContent = "";
      const values = fields.map((field) => field.read());
      const invalid = form.querySelector<HTMLElement>("[aria-invalid=true]");
      if (invalid) invalid.focus();
      else this.#run(signature, values);
    });

    const own = signature.serverArguments;
    const notice = own.length
      ? [element("p", { class: "hint" }, `The server supplies ${own.join(", ")}.`)]
      : [];
    const side = element("div", {}, this.#status, this.#progress, this.#error, this.#outcome);
    this.element.append(...notice, element("div", { class: "columns" }, form, side));
  }

  async #run(signature: Signature, values: Input[]): Promise<void> {
    this.#setRunning(new AbortController());
    const signal = this.#running?.signal as AbortSignal;
    try {
      this.#step("Encrypting");
      const key = await storedKey(signature.parameters);
      this.onKey();
      const exchange = await this.#exchange(key, signature, values, signal);
      try {
        const [answer, time] = await timed(() => key.decrypt(exchange.received));
        exchange.times.decrypt = time;
        this.#outcome.append(showAnswer(signature, answer));
      } finally {
        this.#outcome.append(showExchange(exchange));
      }
    } catch (error) {
      if (!signal.aborted) this.#error.textContent = messageOf(error);
    }
    this.#status.textContent = signal.aborted ? "Cancelled." : "";
    this.#setRunning(undefined);
  }

  async #exchange(
    key: ClientKey,
    signature: Signature,
    values: Input[],
    signal: AbortSignal,
  ): Promise<Exchange> {
    let keyBytes = 0;
    const options = {
      signal,
      onKeygen: () => this.#step("Making a server key. This is needed only once."),
      onUpload: (sent: number, total: number) => {
        keyBytes = total;
        this.#step(`Sending the server key, ${formatSize(total)}`, sent / total);
      },
    };
    const warn = (text: string) => this.#outcome.append(element("p", { class: "error" }, text));
    const [sent, encrypt] = await timed(() => key.encrypt(signature, values, warn));
    this.#step("Waiting for the server to have your server key");
    const [, upload] = await timed(() => this.server.uploadKey(key, options));
    this.#step("The server is computing");
    const [received, server] = await timed(() =>
      this.server.evaluate(key, this.program, sent, options),
    );
    return { sent, received, keyBytes, times: { encrypt, key: upload, server, decrypt: 0 } };
  }

  #step(text: string, fraction?: number): void {
    // A screen reader would repeat text that is set again.
    if (this.#status.textContent !== text) this.#status.textContent = text;
    if (fraction === undefined) this.#progress.removeAttribute("value");
    else this.#progress.value = fraction;
  }

  #setRunning(running: AbortController | undefined): void {
    this.#running = running;
    if (document.activeElement === this.#cancel) this.#submit.focus();
    this.#cancel.hidden = this.#progress.hidden = !running;
    // Not `disabled`, which would drop the keyboard's focus.
    this.#submit.setAttribute("aria-disabled", `${Boolean(running)}`);
  }
}

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const start = performance.now();
  return [await work(), performance.now() - start];
}
