// Workbooks: the selected cell and its formula, arrow keys, and zoom.
(() => {
  const ZOOMS = [0.4, 0.55, 0.7, 0.85, 1, 1.25, 1.5];
  const CELLS = "td:not(.layer)";

  // Cells carry no address, to keep the page small. Their place on the screen tells it.
  function columnOf(cell) {
    const { left } = cell.getBoundingClientRect();
    const pinned = cell.matches(".pin");
    return [...cell.closest(".workbook").querySelectorAll(".workbook-letters th + th")].find(
      (heading) =>
        (pinned || !heading.matches(".pin") || cell.colSpan > 1) &&
        Math.abs(heading.getBoundingClientRect().left - left) < 1,
    );
  }

  function select(cell) {
    const workbook = cell.closest(".workbook");
    workbook.querySelector(".is-selected")?.classList.remove("is-selected");
    cell.classList.add("is-selected");
    const address = (columnOf(cell)?.textContent ?? "") + cell.parentElement.cells[0].textContent;
    workbook.querySelector(".workbook-address").textContent = address;

    const entry = workbook.querySelector(".workbook-entry");
    entry.textContent = cell.dataset.entered ?? cell.textContent;
    if (cell.dataset.note) {
      const note = document.createElement("span");
      note.className = "workbook-note";
      note.textContent = `Note: ${cell.dataset.note}`;
      entry.append(note);
    }
    entry.classList.toggle("is-long", entry.offsetHeight > entry.parentElement.offsetHeight);
  }

  function neighbour(cell, key) {
    if (key === "ArrowLeft" || key === "ArrowRight") {
      const next = key === "ArrowLeft" ? cell.previousElementSibling : cell.nextElementSibling;
      return next?.matches(CELLS) ? next : null;
    }
    const rows = [...cell.closest(".workbook").querySelectorAll(".workbook-block tr")];
    const at = rows.indexOf(cell.parentElement);
    const x = cell.getBoundingClientRect().left + 1;
    const ahead = key === "ArrowUp" ? rows.slice(0, at).reverse() : rows.slice(at + cell.rowSpan);
    for (const row of ahead) {
      const under = [...row.querySelectorAll(CELLS)].filter((other) => {
        const { left, right } = other.getBoundingClientRect();
        return left <= x && x < right;
      });
      if (under.length) return cell.matches(".pin") ? under[0] : under.at(-1);
    }
    return null;
  }

  // scrollIntoView would move the page too, and leave the cell under the frozen panes.
  function reveal(cell, pane) {
    const view = pane.getBoundingClientRect();
    const box = cell.getBoundingClientRect();
    const edge = (selector, side) =>
      Math.max(...[...pane.querySelectorAll(selector)].map((e) => e.getBoundingClientRect()[side]));
    const distance = (before, after) => (before < 0 ? before : Math.min(before, Math.max(0, after)));
    if (!cell.closest(".workbook-frozen")) {
      const top = edge(".workbook-letters, .workbook-frozen", "bottom");
      pane.scrollTop += distance(box.top - top, box.bottom - view.top - pane.clientHeight);
    }
    const cover = cell.matches(".pin") ? ":first-child" : ":is(:first-child, .pin)";
    const left = edge(`.workbook-letters th${cover}`, "right");
    pane.scrollLeft += distance(box.left - left, box.right - view.left - pane.clientWidth);
  }

  // The zoom is kept on the workbook's parent, which outlives a change of sheet.
  function zoom(button) {
    const { style } = button.closest(".workbook").parentElement;
    const at = ZOOMS.indexOf(Number(style.getPropertyValue("--zoom") || 1));
    style.setProperty("--zoom", ZOOMS[at + Number(button.dataset.zoom)] ?? ZOOMS[at]);
  }

  document.addEventListener("click", ({ target }) => {
    const cell = target.closest(`.workbook .cells ${CELLS}`);
    if (cell) select(cell);
    const button = target.closest(".workbook [data-zoom]");
    if (button) zoom(button);
  });

  document.addEventListener("keydown", (event) => {
    const pane = event.target;
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (modified || !event.key?.startsWith("Arrow") || !pane.matches?.(".workbook-pane")) return;
    event.preventDefault();
    const selected = pane.querySelector(".is-selected");
    const cell = selected ? neighbour(selected, event.key) : pane.querySelector(CELLS);
    if (!cell) return;
    reveal(cell, pane);
    select(cell);
  });

  // New tabs start unscrolled, and a change of sheet takes the keyboard's focus with the old ones.
  document.addEventListener("htmx:load", ({ target }) => {
    for (const tab of target.querySelectorAll(".workbook-tabs [aria-current]")) {
      const tabs = tab.parentElement;
      tabs.scrollTop = tab.offsetTop - tabs.offsetTop - tab.offsetHeight;
      const lostFocus = target.matches(".workbook") && document.activeElement === document.body;
      if (lostFocus) tab.focus({ preventScroll: true });
    }
  });
})();
