// The menu with its settings, and the rules: in brief on the first visit, and in full when asked.

import { openDealing } from "./dealing.js";
import { byId, counted, make, onClick, openTray, remark, spoken, withFace } from "./dom.js";
import { edit } from "./entry.js";
import { Refusal, command, inTurn, onChange, post, switchTo, table } from "./game.js";
import { correct } from "./naming.js";
import { recordParts } from "./record.js";
import { recentGames, store, stored } from "./storage.js";

const LARGEST_FILE = 100_000;
/** The id of each setting's switch, with the class that the page has while it is on. */
const SETTINGS = { "four-colours": "lf-four-colours", "hide-clock": "no-clock" };

const menu = byId("menu", HTMLDialogElement);

/** @returns {Promise<{ rules: string[], history: string[] }>} */
function record() {
  return post("record", { game: table.link });
}

/** Return the rules in three lines, each beside its picture. */
function primerLines() {
  return table.primer.map(({ fans, text }) => {
    const picture = fans.map((cards) => make("span", { className: "fan" }, ...cards.map((card) => withFace(make("span", { className: "lf-card" }), card.join("")))));
    return make("li", {}, make("span", { className: "picture", ariaHidden: "true" }, ...picture), text);
  });
}

/** On the first visit, show the primer beside the table, where it is in no move's way. */
function welcome() {
  if (!stored("localStorage", "welcomed") && !byId("primer-lines").hasChildNodes()) {
    store("localStorage", "welcomed", true);
    openTray("primer");
  }
  if (document.body.dataset.tray === "primer") byId("primer-lines").replaceChildren(...primerLines());
}

async function openMenu() {
  const { history } = await record();
  byId("link", HTMLInputElement).value = `${location.href.split("#")[0]}#${table.link}`;
  byId("copy").textContent = "Copy";
  byId("correct").hidden = byId("edit").hidden = !table.real;
  byId("history").replaceChildren(...history.map((text) => make("li", {}, ...spoken(text))));
  const others = recentGames().filter(({ link }) => link !== table.link).map((game) => {
    const state = game.status === "won" ? "won" : counted(game.cardMoves, "move");
    return make("li", {}, make("a", { href: `#${game.link}`, onclick: () => menu.close() }, `${game.dealName}, ${game.rulesName}: ${state}`));
  });
  byId("recent").replaceChildren(...others.length ? others : [make("li", {}, "None yet.")]);
  byId("record").replaceChildren(...recordParts());
  menu.showModal();
}

export async function openRules() {
  const { rules } = await record();
  byId("rules-title").textContent = `The rules of ${table.rulesName}`;
  byId("rule-pictures").replaceChildren(...primerLines());
  byId("rule-lines").replaceChildren(...rules.map((line) => make("li", {}, line)));
  byId("rules", HTMLDialogElement).showModal();
}

async function save() {
  const { name, saved } = await post("save", { game: table.link });
  const href = URL.createObjectURL(new Blob([saved], { type: "application/json" }));
  make("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
  remark(`Saved as ${name}. It opens here, and with lafayette play --moves.`);
}

/** @param {File} file */
async function open(file) {
  if (file.size > LARGEST_FILE) throw new Refusal(`${file.name} is too large for a saved game.`);
  const content = btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
  switchTo(await post("open", { content }), true);
}

async function copyLink() {
  const link = byId("link", HTMLInputElement);
  link.select();
  // Only a page on loopback or HTTPS has a clipboard.
  const isCopied = await navigator.clipboard?.writeText(link.value).then(() => true, () => false);
  byId("copy").textContent = isCopied ? "Copied" : "Selected";
}

function startSettings() {
  for (const [id, className] of Object.entries(SETTINGS)) {
    const box = byId(id, HTMLInputElement);
    const apply = () => document.documentElement.classList.toggle(className, box.checked);
    box.checked = Boolean(stored("localStorage", id));
    apply();
    box.addEventListener("change", () => store("localStorage", id, apply()));
  }
}

/** Call it before the board listens for changes, since the primer takes some of the board's room. */
export function startDialogs() {
  startSettings();
  onChange((_, isOther) => isOther && welcome());
  onClick("close-primer", () => openTray(""));
  onClick("help", () => inTurn(openRules));
  onClick("open-menu", () => inTurn(openMenu));
  onClick("copy", copyLink);

  const file = byId("file", HTMLInputElement);
  file.addEventListener("change", () => {
    for (const chosen of file.files ?? []) inTurn(() => open(chosen).finally(() => file.value = ""));
  });
  const actions = {
    "restart": () => command("restart"),
    "open-rules": () => inTurn(openRules),
    "change-rules": () => openDealing(true),
    "save": () => inTurn(save),
    "open": () => file.click(),
    correct,
    edit,
  };
  for (const [id, action] of Object.entries(actions)) {
    onClick(id, () => {
      byId(id).closest("dialog")?.close();
      action();
    });
  }
}
