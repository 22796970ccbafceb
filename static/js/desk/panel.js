// The side panel. Closed, it is a strip that still shows its tabs.

import { memory, remember } from "./memory.js";
import { all, keepingPlaces, press } from "./scrolling.js";
import { arrange } from "./stage.js";

const desk = document.querySelector(".desk");
const tabs = all(".panel-tabs [role=tab]");
const partOf = (tab) => document.getElementById(tab.getAttribute("aria-controls"));
const [fold, widen] = ["fold", "widen"].map((name) => desk.querySelector(`[data-${name}-panel]`));
const state = { tab: tabs[0].id, isOpen: true, isWide: false };

function change(changes) {
  Object.assign(state, changes);
  if (!tabs.some((tab) => tab.id === state.tab)) state.tab = tabs[0].id;
  const hadFocus = desk.querySelector(".panel-part:focus-within");
  keepingPlaces(() => {
    for (const tab of tabs) {
      tab.tabIndex = tab.id === state.tab ? 0 : -1;
      tab.ariaSelected = state.isOpen && tab.id === state.tab;
      partOf(tab).hidden = tab.ariaSelected !== "true";
    }
    desk.dataset.panel = state.isOpen ? (state.isWide ? "wide" : "open") : "closed";
    arrange();
  });
  if (hadFocus?.hidden) document.getElementById(state.tab).focus();
  fold.ariaExpanded = state.isOpen;
  press("[data-widen-panel]", state.isWide);
  remember({ panel: state });
}

export const togglePanel = () => change({ isOpen: !state.isOpen });

export function revealInPanel(element) {
  const tab = tabs.find((each) => partOf(each).contains(element));
  if (tab && tab.ariaSelected !== "true") change({ tab: tab.id, isOpen: true });
}

// Back to where the grader last was in it.
const lastFocused = new WeakMap();
export function focusPart(name) {
  const part = document.getElementById(`${name}-panel`);
  if (!part) return;
  revealInPanel(part);
  const first = all(".request-scroll, .rubric-body[tabindex], .marks input, .question input", part);
  [lastFocused.get(part), ...first, part].find((each) => each?.offsetParent && !each.matches(":disabled")).focus();
}

// A row of tabs or files is one stop for the Tab key, and the arrows move within it.
export function stepThrough(items, event) {
  const at = items.indexOf(event.target);
  const to = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: -1 }[event.key];
  if (to === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  const item = items.at(to % items.length);
  for (const each of items) each.tabIndex = each === item ? 0 : -1;
  item.focus();
  item.click();
}

for (const tab of tabs) {
  tab.onclick = () => change({ tab: tab.id, isOpen: true });
  tab.onkeydown = (event) => stepThrough(tabs, event);
  partOf(tab).addEventListener("focusin", ({ target }) => lastFocused.set(partOf(tab), target));
}
fold.onclick = togglePanel;
widen.onclick = () => change({ isWide: !state.isWide });
change(memory.panel);
