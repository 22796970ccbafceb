// A pane's file tabs. A file is fetched once and then only hidden, so it keeps its zoom and sheet.

import { memory, remember } from "./memory.js";
import { all, goTo, keepingPlaces, placeIn, scrollerOf } from "./scrolling.js";

const [wanted, fetches] = [new WeakMap(), new WeakMap()];
const tabsOf = (pane) => all(".file-tabs a", pane);
const fileOf = (pane, number) => pane.querySelector(`.file[data-file="${number}"]`);
const numberIn = (pane) => tabsOf(pane).findIndex((tab) => tab.ariaCurrent) + 1;
const nameOf = (file) => `${file.closest(".pane").dataset.label}/${file.dataset.file}`;

function fetchFile(tab) {
  if (!fetches.has(tab)) {
    const answered = new Promise((done) => tab.addEventListener("htmx:afterRequest", done, { once: true }));
    fetches.set(tab, answered.then(() => fetches.delete(tab)));
    htmx.trigger(tab, "desk:fetch");
  }
  return fetches.get(tab);
}

function select(pane, number) {
  const lostFocus = pane.querySelector(".file:focus-within") && number !== numberIn(pane);
  keepingPlaces(() => {
    for (const part of all(":scope > :is(.file, .file-links)", pane)) {
      part.hidden = Number(part.dataset.file ?? part.dataset.links) !== number;
    }
  });
  const opened = { ...memory.opened, [`${pane.dataset.label}/${number}`]: true };
  remember({ opened });
  tabsOf(pane).forEach((tab, index) => {
    tab.ariaDescription = opened[`${pane.dataset.label}/${index + 1}`] ? null : "Not opened yet";
    tab.ariaCurrent = index + 1 === number ? "true" : null;
    tab.tabIndex = tab.ariaCurrent ? 0 : -1;
  });
  const list = pane.querySelector(".file-list select");
  if (list) list.value = number;
  showTab(pane);
  if (lostFocus) focusIn(pane);
}

export function showTab(pane) {
  const tab = pane.querySelector(".file-tabs [aria-current]");
  const strip = tab?.parentElement;
  strip?.scrollTo(tab.offsetLeft - (strip.clientWidth - tab.offsetWidth) / 2, 0);
}

export function focusIn(pane) {
  (scrollerOf(pane) ?? pane.querySelector(".file-tabs [aria-current]"))?.focus();
}

// After a reload, a file goes back to its sheet and its place.
async function resume(file) {
  const { sheet, place } = memory.places?.[nameOf(file)] ?? {};
  const tab = all(".workbook-tabs a", file)[sheet - 1];
  if (tab && !tab.ariaCurrent) await htmx.ajax("get", tab.href, { source: tab }).catch(() => {});
  const scroller = scrollerWithin(file);
  if (place && scroller) goTo(scroller, place);
}

const scrollerWithin = (file) =>
  file.matches(".text-answer") ? file : file.querySelector(".pages-scroll, .text-scroll, .workbook-pane");

export async function openFile(pane, number) {
  const tab = tabsOf(pane)[number - 1];
  if (!tab) return;
  wanted.set(pane, number);
  const isNew = !fileOf(pane, number);
  if (isNew) await fetchFile(tab);
  // The answer may have failed, or the grader may have moved on while it came.
  if (!fileOf(pane, number) && wanted.get(pane) === number) wanted.delete(pane);
  select(pane, fileOf(pane, wanted.get(pane)) ? wanted.get(pane) : numberIn(pane));
  remember({ files: { ...memory.files, [pane.dataset.label]: numberIn(pane) } });
  if (isNew && fileOf(pane, number)) await resume(fileOf(pane, number));
}

export function stepFile(pane, step) {
  const count = tabsOf(pane).length;
  return openFile(pane, (((wanted.get(pane) ?? numberIn(pane)) - 1 + step + count) % count) + 1);
}

export function setUpFiles(pane) {
  const list = pane.querySelector(".file-list select");
  list?.addEventListener("change", () => openFile(pane, Number(list.value)));
  tabsOf(pane).forEach((tab, index) => {
    list?.add(new Option(tab.textContent, index + 1));
    onPlainClick(tab, () => openFile(pane, index + 1));
  });
  htmx.process(pane);
  all("[data-file]", pane).forEach(resume);
  openFile(pane, memory.files?.[pane.dataset.label] ?? 1);
}

// With Ctrl or Shift, a link still opens a tab or window of its own.
export function onPlainClick(link, action) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    action();
  });
}

addEventListener("pagehide", () => {
  const places = { ...memory.places };
  for (const file of all(".pane > [data-file]")) {
    // A zip comes back at its list, where the place in one of its files means nothing.
    const scroller = !file.querySelector(".zip") && scrollerWithin(file);
    if (scroller) places[nameOf(file)] = { sheet: file.querySelector(".workbook")?.dataset.sheet, place: placeIn(scroller) };
  }
  remember({ places });
});
