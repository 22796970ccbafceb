// The grading page's frame: joins the stage, files, panel and shortcuts to their controls.

import { focusIn, onPlainClick, openFile, setUpFiles, stepFile } from "./files.js";
import { memory, remember } from "./memory.js";
import { focusPart, revealInPanel, setUpPanel, stepThrough, togglePanel } from "./panel.js";
import { all, isShown, link } from "./scrolling.js";
import { setUpShortcuts } from "./shortcuts.js";
import * as stage from "./stage.js";

const { REFERENCE, paneOf, panes, sides } = stage;
const say = (words) => (document.getElementById("desk-status").textContent = words);

let lastPane;
const paneInUse = () => (lastPane && isShown(lastPane) ? lastPane : panes.find(isShown));

async function show(label, number) {
  const pane = paneOf(label);
  if (!pane) return null;
  stage.bringOn(label);
  await openFile(pane, Number(number));
  return (lastPane = pane);
}

function reveal(element) {
  revealInPanel(element);
  const pane = element.closest(".desk .pane");
  if (pane) show(pane.dataset.label, element.closest("[data-file]")?.dataset.file);
}

function reach(element) {
  if (element.id === "request") return focusPart("request");
  if (element.id === "compare") {
    if (!all(".sides .pane").some(isShown)) stage.toggleReferences();
    return focusIn(all(".sides .pane").find(isShown));
  }
  reveal(element);
  const CONTROLS = "input:not([type=hidden]), select, textarea, button, a[href], [tabindex='0']";
  const usable = [element, ...all(CONTROLS, element)].filter((each) => each.matches(CONTROLS));
  const first = usable.find((each) => !each.disabled && each.getClientRects().length);
  const chosen = first?.type === "radio" && usable.find((each) => each.name === first.name && each.checked);
  element.scrollIntoView({ block: "nearest" });
  (chosen || first)?.focus();
}

function toggleLink() {
  remember({ isLinked: !memory.isLinked });
  link(memory.isLinked);
  say(memory.isLinked ? "Scrolling together" : "Scrolling apart");
}

// The keyboard must never be left on a pane that has gone.
function thenFocus(change, label) {
  change();
  focusIn(label && isShown(paneOf(label)) ? paneOf(label) : paneInUse());
}

const CLICKS = {
  "show-all": stage.showAll,
  show: (label) => (sides.length > 2 ? stage.toggleSide : stage.showOnly)(label),
  "show-references": stage.toggleReferences,
  "close-references": () => thenFocus(stage.toggleReferences),
  beside: (label) => thenFocus(() => stage.stage([REFERENCE, label]), label),
  "full-width": (_, button) => stage.toggleFullWidth(button.closest(".pane").dataset.label),
  "link-scrolling": toggleLink,
};
for (const [name, action] of Object.entries(CLICKS)) {
  for (const button of all(`:is(.desk-tools, .pane-header) [data-${name}]`)) {
    button.addEventListener("click", () => action(button.getAttribute(`data-${name}`), button));
  }
}
for (const file of all("[data-reference]")) onPlainClick(file, () => show(REFERENCE, file.dataset.reference));
for (const row of all("[data-one-stop]")) {
  const links = all("a", row);
  links.slice(1).forEach((each) => (each.tabIndex = -1));
  row.addEventListener("keydown", (event) => stepThrough(links, event)?.click());
}

for (const sign of ["focusin", "pointerdown", "wheel"]) {
  document.addEventListener(sign, ({ target }) => (lastPane = target.closest?.(".desk .pane") ?? lastPane), { passive: true });
}
document.addEventListener("desk:reveal", ({ detail }) => reveal(detail.element));
document.addEventListener("click", (event) => {
  const target = document.getElementById(event.target.closest("a[href^='#']")?.hash.slice(1));
  if (!target || event.defaultPrevented) return;
  event.preventDefault();
  reach(target);
});

setUpShortcuts({
  reach,
  onEscape: () => focusIn(paneInUse()),
  onDigit(digit, isShifted) {
    const label = sides[digit - 1];
    if (label) thenFocus(() => (isShifted && sides.length > 2 ? stage.toggleSide : stage.showOnly)(label), label);
  },
  actions: {
    s: () => thenFocus(stage.showAll),
    f: () => paneOf(REFERENCE) && thenFocus(stage.toggleReferences, REFERENCE),
    w() {
      const onStage = panes.filter(isShown);
      const at = onStage.findIndex((pane) => pane.matches(":focus-within"));
      focusIn(at < 0 ? paneInUse() : onStage[(at + 1) % onStage.length]);
    },
    "[": () => stepFile(paneInUse(), -1),
    "]": () => stepFile(paneInUse(), 1),
    l: toggleLink,
    p: togglePanel,
    v: () => reach(document.querySelector(".desk-bar")),
    r: () => focusPart("request"),
    u: () => focusPart("rubric"),
    o: () => focusPart("notes"),
    q: () => focusPart("questions"),
  },
});

document.querySelector(".desk").classList.add("is-ready");
setUpPanel();
stage.setUpStage();
panes.forEach(setUpFiles);
link(Boolean(memory.isLinked));
window.desk = { show };
