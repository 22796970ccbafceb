// Single keys. They yield to typing, to dialogs and to any control that has used the key itself.

import { attempt } from "./memory.js";
import { all } from "./scrolling.js";

const OFF = "shortcuts off";
const help = document.getElementById("help");
const inUse = help.querySelector("[data-use-shortcuts]");

const takesText = (element) => element.matches("textarea, select, input:not([type=radio], [type=checkbox], [type=range])");
const isAsking = () => document.querySelector("dialog:modal");

function listInHelp({ dataset }) {
  const keys = help.querySelector("[data-more-shortcuts]");
  const add = (parent, tag) => parent.appendChild(document.createElement(tag));
  add(add(keys, "dt"), "kbd").append(dataset.shortcut);
  add(keys, "dd").append(dataset.shortcutHelp);
}

// `actions` are by key, but `digit` serves 1 to 9, and `Escape` works only in a text field.
export function setUpShortcuts(actions) {
  actions["?"] = () => help.showModal();
  all("[data-shortcut-help]").forEach(listInHelp);

  inUse.checked = !attempt(() => localStorage.getItem(OFF));
  inUse.addEventListener("change", () => attempt(() => localStorage[inUse.checked ? "removeItem" : "setItem"](OFF, "yes")));

  function actionFor({ key, code, shiftKey }) {
    const name = key.toLowerCase();
    const control = all("[data-shortcut]").find(({ dataset }) => dataset.shortcut === name);
    if (control) return () => (takesText(control) ? control.focus() : control.click());
    const digit = Number(/^Digit(\d)/.exec(code)?.[1] ?? key);
    return actions[name] ?? (digit && (() => actions.digit(digit, shiftKey)));
  }

  // On the window, so that the viewers, which listen on the document, come first.
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    // Many keyboards need AltGr or Option for a bracket.
    const isChord = event.metaKey || (event.altKey ? !"[]".includes(key) : event.ctrlKey);
    if (event.defaultPrevented || event.isComposing || !key || isChord || isAsking()) return;
    if (takesText(target)) return key === "Escape" && target.matches(":focus") && actions.Escape();
    const action = inUse.checked && actionFor(event);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
}
