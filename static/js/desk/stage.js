// Which panes are on the stage. All on show get the same room, in the order of their labels.

import { showTab } from "./files.js";
import { memory, remember } from "./memory.js";
import { all, keepingPlaces, press } from "./scrolling.js";

export const REFERENCE = "reference";
const [NARROWEST, COMFORTABLE, LOWEST] = [17.5, 24, 12]; // rem
const desk = document.querySelector(".desk");
export const panes = all(".desk .pane");
export const paneOf = (label) => panes.find((pane) => pane.dataset.label === label);
export const sides = all(".sides .pane").map((pane) => pane.dataset.label);

let shown = sides;
let lastSides = memory.lastSides ?? sides;
const shownSides = () => shown.filter((label) => label !== REFERENCE);
const references = () => shown.filter((label) => label === REFERENCE);

function room() {
  const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
  return [(desk.clientWidth - desk.querySelector(".panel").offsetWidth) / rem, desk.clientHeight / rem];
}

// As few rows as leave each pane readable, and then as even as they can be.
export function arrange() {
  const [width, height] = room();
  const isTall = height > 1.3 * width;
  const fit = Math.max(1, Math.floor(width / (isTall || shown.length > 3 ? COMFORTABLE : NARROWEST)));
  const rows = Math.min(Math.ceil(shown.length / fit), Math.max(1, Math.floor(height / LOWEST)));
  const columns = Math.ceil(shown.length / rows);
  desk.style.setProperty("--columns-on-stage", columns);
  desk.style.setProperty("--rows-on-stage", Math.ceil(shown.length / columns));
}

export function stage(labels) {
  shown = panes.map((pane) => pane.dataset.label).filter((label) => labels.includes(label));
  if (!shown.length) shown = lastSides;
  if (shownSides().length) lastSides = shownSides();
  const isAll = shownSides().length === sides.length;
  keepingPlaces(() => {
    for (const pane of panes) pane.hidden = !shown.includes(pane.dataset.label);
    desk.dataset.shown = shown.join(" ");
    arrange();
  });
  panes.forEach(showTab);
  press("[data-show-all]", isAll);
  press("[data-show-references]", shown.includes(REFERENCE));
  press("[data-full-width]", shown.length === 1);
  for (const label of sides) press(`[data-show=${label}]`, !isAll && shown.includes(label));
  remember({ shown, lastSides });
}

const fits = (count) => count <= 2 || count * COMFORTABLE <= room()[0];

export const showAll = () => stage([...sides, ...(fits(sides.length + 1) ? references() : [])]);
export const showOnly = (label) => stage([label, ...references()]);

// From "all", a first choice narrows to that one. Further choices add or remove.
export function toggleSide(label) {
  if (shownSides().length === sides.length) showOnly(label);
  else if (shown.includes(label)) stage(shown.length > 1 ? shown.filter((each) => each !== label) : sides);
  else stage([...shown, label]);
}

// Where there is no room for it too, a reference takes the whole stage rather than one side's place.
export function bringOn(label) {
  if (shown.includes(label)) return;
  const isCrowded = !fits(shown.length + 1) && (label === REFERENCE || references().length);
  stage([label, ...(isCrowded ? references() : shown)]);
}

export const toggleReferences = () => (references().length ? stage(shownSides()) : bringOn(REFERENCE));

let beforeFullWidth = sides;
export function toggleFullWidth(label) {
  if (shown.length === 1) return stage(beforeFullWidth.includes(label) ? beforeFullWidth : sides);
  beforeFullWidth = shown;
  stage([label]);
}

desk.classList.add("is-ready");
stage(memory.shown ?? sides);
new ResizeObserver(arrange).observe(desk);
