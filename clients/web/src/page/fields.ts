// The fields of a form, made from a type.

import type { Input, Type } from "../index.js";
import { parseExactly } from "../values.js";
import { button, element, messageOf, newId } from "./dom.js";
import { accepts, describe, isScalar, type Scalar } from "./scalars.js";

export interface Field {
  element: HTMLElement;
  /** If what it holds is wrong, it shows why, and marks its control `aria-invalid`. */
  read(): Input;
}

type List = Type & { kind: "array" | "rows" };
type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** Anything with more values than this is pasted, or read from a file. */
const MOST_CONTROLS = 64;
// A browser's spelling checker may send text away, and its history of forms would keep it.
const PRIVATE = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

/** `sharedHint` is the id of a hint that the field's group shows for all its members. */
export function makeField(name: string, type: Type, sharedHint?: string): Field {
  if (isScalar(type)) return scalarField(name, type, sharedHint);
  if (type.kind === "record") {
    const members = type.fields.map((field) => makeField(field.name, field.type));
    const whole = group(name, members);
    if (type.fields.every((field) => numbersIn(field.type)))
      whole.element.addEventListener("paste", spreadPaste);
    return whole;
  }
  if (controlsOf(type) > MOST_CONTROLS) return pastedField(name, type);
  return type.kind === "rows" ? rowsField(name, type) : arrayField(name, type, sharedHint);
}

function controlsOf(type: Type): number {
  if (isScalar(type)) return 1;
  if (type.kind !== "record") return type.size * Math.max(1, controlsOf(type.element));
  return type.fields.reduce((sum, field) => sum + controlsOf(field.type), 0);
}

function scalarField(name: string, type: Scalar, sharedHint?: string): Field {
  if (type.kind === "integer" && type.width === 1 && type.signedness !== "signed") {
    const box = element("input", { type: "checkbox", autocomplete: "off" });
    return labelled(name, box, sharedHint ?? "", () => box.checked);
  }
  const control = scalarControl(type);
  const hint =
    sharedHint ?? (type.kind === "enum" || type.kind === "date" ? "" : hintOf(describe(type)));
  return labelled(name, control, hint, () => {
    const typed =
      type.kind === "text" || type.kind === "enum" ? control.value : control.value.trim();
    const text = type.kind === "bytes" ? typed.replace(/^0x|\s/g, "") : typed;
    if (!accepts(type, text)) throw new Error(`Give ${describe(type)}.`);
    return type.kind === "bytes" ? { hex: text } : text;
  });
}

function scalarControl(type: Scalar): Control {
  if (type.kind === "enum") {
    const options = type.names.map((value) => element("option", { value }, value));
    return element("select", { autocomplete: "off" }, ...options);
  }
  if (type.kind === "date")
    return element("input", { type: "date", max: "9999-12-31", ...PRIVATE });
  // A phone's numeric keypad may have no minus sign, and a comma for its point.
  const keypad = type.kind === "integer" && type.min === "0" && { inputmode: "numeric" };
  return element("input", { type: "text", ...PRIVATE, ...keypad });
}

function arrayField(name: string, type: List, sharedHint?: string): Field {
  const leaf = innermost(type);
  const hint = !sharedHint && isScalar(leaf) ? hintOf(`each ${describe(leaf)}`) : undefined;
  const members = Array.from({ length: type.size }, (_, at) =>
    makeField(`${name}[${at}]`, type.element, sharedHint ?? hint?.id),
  );
  const field = group(name, members, type.element.kind === "integer" && type.element.width <= 16);
  if (hint) field.element.append(hint);
  if (numbersIn(type) > 1) field.element.addEventListener("paste", spreadPaste);
  return field;
}

/** A pasted list that has a number for each field of an array or a record fills them all. */
function spreadPaste(event: ClipboardEvent): void {
  const inputs = (event.currentTarget as HTMLElement).querySelectorAll("input");
  const items = event.clipboardData?.getData("text").match(/[^\s,[\]]+/g) ?? [];
  if (items.length !== inputs.length) return;
  event.preventDefault();
  inputs.forEach((input, at) => {
    input.value = items[at] as string;
    input.checked = items[at] === "1" || items[at] === "true";
    input.dispatchEvent(new Event("input"));
  });
}

function rowsField(name: string, type: List): Field {
  const rows: Field[] = [];
  const list = element("div", { class: "group" });
  const add = button("Add a row", () => {
    if (rows.length === type.size) return;
    const row = makeField(`${name}[${rows.length}]`, type.element);
    rows.push(row);
    list.append(row.element);
    row.element.querySelector<HTMLElement>("input, select")?.focus();
    update();
  });
  const remove = button("Remove the last", () => {
    rows.pop()?.element.remove();
    update();
  });
  const update = () => {
    add.setAttribute("aria-disabled", `${rows.length === type.size}`);
    remove.setAttribute("aria-disabled", `${rows.length === 0}`);
  };
  update();
  const hint = hintOf(`up to ${type.size} rows; the server sees how many`);
  const actions = element("div", { class: "actions" }, add, remove);
  return {
    element: element("fieldset", {}, element("legend", {}, name), list, hint, actions),
    read: () => rows.map((row) => row.read()),
  };
}

function pastedField(name: string, type: List): Field {
  const area = element("textarea", { rows: "4", ...PRIVATE });
  const numbers = numbersIn(type);
  const layout = numbers
    ? `, or ${numbers.toLocaleString("en")} numbers with spaces or commas between`
    : "";
  const field = labelled(name, area, hintOf(`JSON: ${outline(type)}${layout}`), () => {
    const text = area.value.trim();
    if (text.startsWith("[")) return parseExactly(text);
    const items = text.split(/[\s,]+/).filter(Boolean);
    if (numbers && items.length === numbers) return nest(items, type);
    throw new Error(
      numbers ? `Give ${numbers} numbers, not ${items.length}.` : "Give a JSON list.",
    );
  });
  const chooser = element("input", { type: "file", "aria-label": `Read ${name} from a file` });
  chooser.addEventListener("change", async () => {
    area.value = (await chooser.files?.[0]?.text()) ?? area.value;
  });
  field.element.classList.add("wide");
  field.element.append(chooser);
  return field;
}

function innermost(type: Type): Type {
  return type.kind === "array" ? innermost(type.element) : type;
}

/** How many it has, if it is an array of plain numbers, and else zero. */
function numbersIn(type: Type): number {
  if (type.kind === "array") return type.size * numbersIn(type.element);
  return ["integer", "fixed", "float", "quantized"].includes(type.kind) ? 1 : 0;
}

function nest(items: string[], type: Type): Input {
  if (type.kind !== "array") return items[0] as string;
  const length = items.length / type.size;
  return Array.from({ length: type.size }, (_, at) =>
    nest(items.slice(at * length, (at + 1) * length), type.element),
  );
}

function outline(type: Type): string {
  if (type.kind === "bytes") return `{"hex": up to ${type.capacity} bytes}`;
  if (isScalar(type)) return describe(type);
  if (type.kind === "record") {
    return `{${type.fields.map((field) => `"${field.name}": ${outline(field.type)}`).join("; ")}}`;
  }
  return `a list of ${type.kind === "rows" ? "up to " : ""}${type.size}, each ${outline(type.element)}`;
}

function group(name: string, members: Field[], isNarrow = false): Field {
  const grid = element(
    "div",
    { class: isNarrow ? "group narrow" : "group" },
    ...members.map((member) => member.element),
  );
  return {
    element: element("fieldset", {}, element("legend", {}, name), grid),
    read: () => members.map((member) => member.read()),
  };
}

function hintOf(text: string): HTMLElement {
  return element("p", { id: newId(), class: "hint" }, text);
}

/** `hint` is its own, or the id of another's. `parse` throws if the control's content is wrong. */
function labelled(
  name: string,
  control: Control,
  hint: HTMLElement | string,
  parse: () => Input,
): Field {
  const error = element("p", { id: newId(), class: "error" });
  const [hintId, ownHint] = typeof hint === "string" ? [hint, []] : [hint.id, [hint]];
  control.id = newId();
  control.setAttribute("aria-describedby", `${hintId} ${error.id}`);
  const show = (message: string) => {
    error.textContent = message;
    control.setAttribute("aria-invalid", `${message !== ""}`);
  };
  const read = () => {
    try {
      show("");
      return parse();
    } catch (failure) {
      show(messageOf(failure));
      return "";
    }
  };
  // An error goes as soon as it is put right.
  control.addEventListener("input", () => error.textContent && read());
  const label = element("label", { for: control.id }, name);
  return { element: element("div", { class: "field" }, label, control, ...ownHint, error), read };
}
