// The page: a card for each of the server's programs, and the visitor's keys.

import {
  type ClientKey,
  type Connection,
  connect,
  forgetKey,
  ServerError,
  storedKeys,
} from "../index.js";
import { Card } from "./card.js";
import { button, byId, element, messageOf, saveFile } from "./dom.js";

const setting = document.querySelector<HTMLMetaElement>("meta[name=scytale-server]");
const serverUrl = new URL(setting?.content ?? "./", location.href);
const login = byId<HTMLFormElement>("login");
const tokenInput = byId<HTMLInputElement>("token");

/** The token is kept until the tab closes. */
async function start(token = sessionStorage.getItem("token") ?? undefined): Promise<void> {
  byId("failure").textContent = "";
  try {
    const server = connect(serverUrl, { token });
    const programs = await server.programs();
    if (token) sessionStorage.setItem("token", token);
    const cards = programs.map((program) => new Card(server, program, () => showKeys(server)));
    const links = cards.map((card, at) =>
      element("a", { href: `#${card.element.id}` }, `${programs[at]}`),
    );
    byId("programs").replaceChildren(...cards.map((card) => card.element));
    byId("contents").replaceChildren(...(links.length > 1 ? links : []));
    if (!login.hidden) cards[0]?.element.querySelector("h2")?.focus();
    login.hidden = true;
    await Promise.all([showKeys(server), ...cards.map((card) => card.load())]);
  } catch (error) {
    const needsToken = error instanceof ServerError && error.code === "unauthorized";
    if (token || !needsToken) byId("failure").textContent = messageOf(error);
    if (needsToken) {
      login.hidden = false;
      tokenInput.focus();
    }
  }
}

async function showKeys(server: Connection): Promise<void> {
  const items = (await storedKeys()).map((key) =>
    element(
      "li",
      {},
      element("code", {}, `${key.id} (${key.parameters.name})`),
      button("Save client.key", () => saveFile("client.key", key.toBytes())),
      button("Forget this key", () => forget(server, key)),
    ),
  );
  byId("keys").replaceChildren(...items);
}

async function forget(server: Connection, key: ClientKey): Promise<void> {
  if (!confirm("Forget this key? What it has encrypted can then never be decrypted.")) return;
  await forgetKey(key);
  await showKeys(server);
  byId("key-notice").textContent = await server.deleteKey(key).then(
    () => "The key is forgotten, and the server has deleted its own.",
    (error) => `The key is forgotten, but the server still has its own: ${messageOf(error)}`,
  );
}

login.addEventListener("submit", (event) => {
  event.preventDefault();
  start(tokenInput.value);
});
start();
