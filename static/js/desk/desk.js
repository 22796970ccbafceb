// The grading page's frame: joins the stage, files and panel to their buttons and keys.

import { focusIn, onPlainClick, openFile, setUpFiles, stepFile } from "./files.js";
import { memory, remember } from "./memory.js";
import { focusPart, revealInPanel, stepThrough, togglePanel } from "./panel.js";
import { all, isShown, press } from "./scrolling.js";
import { setUpShortcuts } from "./shortcuts.js";
import { REFERENCE, bringOn, paneOf, panes, showAll, showOnly, sides, stage, toggleFullWidth, toggleReferences, toggleSide } from "./stage.js";

let lastPane;
const paneInUse = () => [lastPane, ...panes].find((pane) => pane && isShown(pane));
const choose = sides.length > 2 ? toggleSide : showOnly;

async function show(label, number) {
  const pane = (lastPane = paneOf(label));
  if (!pane) return null;
  bringOn(label);
  pane.scrollIntoView({ block: "nearest" });
  await openFile(pane, Number(number));
  return pane;
}

function reach(element) {
  if (element.id === "compare" && !all(".pane", element).some(isShown)) toggleReferences();
  const stops = [element, ...all("*", element)].filter((each) => each.tabIndex >= 0 && each.offsetParent);
  (stops.find((each) => each.checked) ?? stops[0])?.focus();
}

function link(isLinked = !memory.isLinked) {
  remember({ isLinked });
  press("[data-link-scrolling]", isLinked);
}

// The keyboard must never be left on a pane that has gone.
function thenFocus(change, label) {
  change(label);
  lastPane = paneOf(label) ?? lastPane;
  focusIn(paneInUse());
}

const CLICKS = {
  "show-all": showAll,
  show: choose,
  "show-references": toggleReferences,
  "close-references": () => thenFocus(toggleReferences),
  beside: (label) => thenFocus(() => stage([REFERENCE, label]), label),
  "full-width": toggleFullWidth,
  "link-scrolling": () => link(),
};
for (const [name, action] of Object.entries(CLICKS)) {
  for (const button of all(`[data-${name}]`)) button.onclick = () => action(button.getAttribute(`data-${name}`));
}
for (const file of all("[data-reference]")) onPlainClick(file, () => show(REFERENCE, file.dataset.reference));
for (const jump of all(":is(.skip-link, .desk-notices a)[href^='#']:not([href='#main'])")) {
  onPlainClick(jump, () => reach(document.querySelector(jump.hash)));
}
for (const row of all("[data-one-stop]")) {
  const links = all("a", row);
  for (const each of links.slice(1)) each.tabIndex = -1;
  row.onkeydown = (event) => stepThrough(links, event);
}
for (const sign of ["focusin", "pointerdown", "wheel"]) {
  for (const pane of panes) pane.addEventListener(sign, () => (lastPane = pane), { passive: true });
}
document.addEventListener("desk:reveal", ({ detail }) => revealInPanel(detail.element));

setUpShortcuts({
  Escape: () => focusIn(paneInUse()),
  digit: (digit, adds) => sides[digit - 1] && thenFocus(adds ? choose : showOnly, sides[digit - 1]),
  s: () => thenFocus(showAll),
  f: () => paneOf(REFERENCE) && thenFocus(toggleReferences, REFERENCE),
  w() {
    const onStage = panes.filter(isShown);
    const at = onStage.findIndex((pane) => pane.matches(":focus-within"));
    focusIn(onStage[(at + 1) % onStage.length]);
  },
  "[": () => stepFile(paneInUse(), -1),
  "]": () => stepFile(paneInUse(), 1),
  l: () => link(),
  p: togglePanel,
  v: () => reach(document.querySelector(".desk-bar")),
  r: () => focusPart("request"),
  u: () => focusPart("rubric"),
  o: () => focusPart("notes"),
  q: () => focusPart("questions"),
});

panes.forEach(setUpFiles);
link(Boolean(memory.isLinked));
window.desk = { show, paneInUse };
