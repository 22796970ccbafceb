// Single keys. They yield to typing, to dialogs and to any control that has used the key itself.

import { attempt } from "./memory.js";
import { all } from "./scrolling.js";

const OFF = "shortcuts off";
const help = document.getElementById("help");
const inUse = help.querySelector("[data-use-shortcuts]");

const takesText = (element) =>
  element.matches("textarea, input:not([type=radio], [type=checkbox], [type=range], [type=button], [type=submit])");

function list(key, words) {
  const keys = help.querySelector("[data-more-shortcuts]");
  if (!words || all("kbd", keys).some((each) => each.textContent === key)) return;
  const make = (tag, textContent = "") => Object.assign(document.createElement(tag), { textContent });
  keys.appendChild(make("dt")).append(make("kbd", key));
  keys.append(make("dd", words));
}

function listControls() {
  for (const { dataset } of all("[data-shortcut]")) list(dataset.shortcut, dataset.shortcutHelp);
}

function useControl(control, reach) {
  if (control.matches("button, a, summary")) control.click();
  else reach(control);
}

// `actions` are by key, and `onDigit` gets 1 to 9. `reach` shows an element and focuses it.
export function setUpShortcuts({ actions, onDigit, onEscape, reach }) {
  const jumps = { v: ["verdict", "Your verdict"], c: ["critique", "Your critique"] };
  for (const [key, [id, words]] of Object.entries(jumps)) {
    if (!document.getElementById(id)) continue;
    list(key, words);
    actions[key] = () => reach(document.getElementById(id));
  }
  actions["?"] = () => document.querySelector("[data-opens=help]").click();
  document.querySelector("[data-opens=help]").addEventListener("click", listControls);

  inUse.checked = !attempt(() => localStorage.getItem(OFF));
  inUse.addEventListener("change", () => attempt(() => localStorage[inUse.checked ? "removeItem" : "setItem"](OFF, "yes")));

  // On the window, so that the viewers, which listen on the document, come first.
  addEventListener("keydown", (event) => {
    const { target } = event;
    const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !(event.altKey && "[]".includes(event.key) && !event.metaKey);
    if (event.defaultPrevented || event.isComposing || !event.key || isChord || document.querySelector("dialog:modal")) return;
    if (takesText(target) || target.matches("select")) {
      if (event.key === "Escape" && target === document.activeElement) onEscape();
      return;
    }
    const key = event.key.toLowerCase();
    const digit = Number(/^Digit([1-9])$/.exec(event.code)?.[1] ?? key);
    const control = all("[data-shortcut]:not(:disabled)").find((each) => each.dataset.shortcut === key);
    const action = actions[key] ?? (control && (() => useControl(control, reach))) ?? (digit && (() => onDigit(digit, event.shiftKey)));
    if (!inUse.checked || !action) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
}
