// Workbooks: selecting cells, going to one, finding text, zoom, and keeping only nearby rows.
(() => {
  const ZOOMS = [0.4, 0.55, 0.7, 0.85, 1, 1.25, 1.5];
  const CELLS = "td:not(.layer)";
  const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  const NEAR_PIXELS = 2000;
  const BLOCKS_ALWAYS_KEPT = 3;
  const [slotsByTable, placeholders, searches] = [new WeakMap(), new WeakMap(), new WeakMap()];

  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const part = (element, name) => element.closest(".workbook").querySelector(`.workbook-${name}`);
  const letters = (element) => all(part(element, "letters"), "th + th").map((th) => th.textContent);
  const rowNumber = (row) => Number(row.cells[0].textContent);
  const columnNumber = (name) => [...name].reduce((n, each) => n * 26 + each.charCodeAt() - 64, 0);

  // Cells carry no address, to keep the page small. This gives the cell over each of a row's columns.
  function slotsOf(row) {
    const table = row.closest("table");
    if (!slotsByTable.has(table)) {
      const slots = [...table.rows].map(() => []);
      for (const cell of all(table, CELLS)) {
        const top = cell.parentElement.rowIndex;
        let left = slots[top].indexOf(cell.previousElementSibling) + 1;
        while (slots[top][left]) left++;
        for (const line of slots.slice(top, top + cell.rowSpan)) {
          for (let at = left; at < left + cell.colSpan; at++) line[at] = cell;
        }
      }
      slotsByTable.set(table, slots);
    }
    return slotsByTable.get(table)[row.rowIndex];
  }

  function explain(element, text, remarks = []) {
    const entry = part(element, "entry");
    entry.textContent = text;
    for (const textContent of remarks.filter(Boolean)) {
      entry.append(Object.assign(document.createElement("span"), { className: "workbook-note", textContent }));
    }
    entry.classList.toggle("is-long", entry.offsetHeight > entry.parentElement.offsetHeight);
  }

  function select(cell) {
    const workbook = cell.closest(".workbook");
    workbook.querySelector(".is-selected")?.classList.remove("is-selected");
    cell.classList.add("is-selected");
    const name = letters(cell)[slotsOf(cell.parentElement).indexOf(cell)];
    const [row, column] = [rowNumber(cell.parentElement), columnNumber(name)];
    part(cell, "address").value = name + row;
    const covers = ([top, left, bottom, right]) => top <= row && row <= bottom && left <= column && column <= right;
    const list = JSON.parse(workbook.dataset.lists ?? "[]").find(({ areas }) => areas.some(covers));
    const { entered, note, link } = cell.dataset;
    const remarks = [note && `Note: ${note}`, link && `Links to ${link}`, list && `Drop-down list: ${list.choices}`];
    explain(cell, entered ?? cell.textContent, remarks);
  }

  function neighbour(cell, [down, across]) {
    const pane = part(cell, "pane");
    const slots = slotsOf(cell.parentElement);
    if (across) {
      const onwards = across > 0 !== (pane.dir === "rtl");
      return slots[slots.indexOf(cell) + (onwards ? cell.colSpan : -1)];
    }
    const rows = all(pane, ".workbook-block tr");
    const row = rows[rows.indexOf(cell.parentElement) + (down > 0 ? cell.rowSpan : -1)];
    return row && slotsOf(row)[slots.indexOf(cell)];
  }

  // scrollIntoView would move the page too, and leave the cell under the frozen panes.
  function reveal(cell, { margin = 0 } = {}) {
    const pane = part(cell, "pane");
    const [view, box] = [pane.getBoundingClientRect(), cell.getBoundingClientRect()];
    const edges = (selector, side) => all(pane, selector).map((each) => each.getBoundingClientRect()[side]);
    const distance = (before, after) => (before < 0 ? before : Math.min(before, Math.max(0, after)));
    if (!cell.closest(".workbook-frozen")) {
      const top = Math.max(...edges(".workbook-letters, .workbook-frozen", "bottom"));
      const room = margin * (view.top + pane.clientHeight - top);
      pane.scrollTop += distance(box.top - top - room, box.bottom + room - view.top - pane.clientHeight);
    }
    const covers = `.workbook-letters th${cell.matches(".pin") ? ":first-child" : ":is(:first-child, .pin)"}`;
    const start = view.left + pane.clientLeft;
    pane.scrollLeft +=
      pane.dir === "rtl"
        ? -distance(Math.min(...edges(covers, "left")) - box.right, start - box.left)
        : distance(box.left - Math.max(...edges(covers, "right")), box.right - start - pane.clientWidth);
  }

  // Resolves to whether the link's answer came. A link that HTMX has replaced has had its answer.
  function follow(link) {
    htmx.process(link);
    link.dataset.wanted = "";
    return new Promise((resolve) => {
      link.addEventListener("htmx:afterRequest", () => resolve(!link.isConnected), { once: true });
      link.click();
    });
  }

  // `holder` is the workbook's parent, which outlives a change of sheet.
  async function goTo(holder, sheet, address) {
    const [, name, digits] = /^\$?([A-Z]{0,3})\$?(\d{1,8})$/.exec(address.trim().toUpperCase()) ?? [];
    const [number, find] = [Number(digits), (selector) => holder.querySelector(selector)];
    if (!number) return explain(find(".workbook"), "Type a cell, such as B12, or the number of a row.");
    if (find(".workbook").dataset.sheet !== sheet && !(await follow(all(holder, ".workbook-tabs a")[sheet - 1]))) return;
    const holdsRow = ({ dataset }) => dataset.first <= number && number <= dataset.last;
    for (;;) {
      const block = all(holder, ".workbook-block").findLast(holdsRow);
      const row = block && all(block, ":scope > table tr").find((each) => rowNumber(each) === number);
      const cell = row && slotsOf(row)[name ? letters(row).indexOf(name) : 0];
      if (cell) {
        select(cell);
        return reveal(cell, { margin: 0.35 });
      }
      const last = all(holder, ".workbook-block").at(-1).dataset.last;
      const isInside = number <= last && columnNumber(name) <= columnNumber(letters(find(".workbook")).at(-1));
      const link = block?.querySelector(":scope > .workbook-waiting a") ?? (isInside && find("[data-reveals]"));
      if (!link || !window.htmx) return explain(find(".workbook"), `Nothing is shown at ${name}${number}.`);
      if (!(await follow(link))) return;
    }
  }

  async function fetchMatches(bar, search) {
    const url = new URL(search.url, location.href);
    url.searchParams.set("find", search.text);
    if (search.matches.length) url.searchParams.set("skip", search.matches.length);
    bar.querySelector("[role=status]").textContent = "Searching…";
    const response = await fetch(url, { headers: { "HX-Request": "true" }, redirect: "error" });
    if (!response.ok) throw new Error(response.statusText);
    const list = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("ol[data-matches]");
    search.matches.push(...list.children);
    search.more = "more" in list.dataset;
  }

  async function findNext(bar, step) {
    const [text, status] = [bar.querySelector("input").value.trim(), bar.querySelector("[role=status]")];
    const workbook = bar.closest(".workbook");
    const holder = workbook.parentElement;
    if (searches.get(bar)?.text !== text) {
      searches.set(bar, { text, url: workbook.dataset.url, matches: [], at: -1, more: true });
    }
    const search = searches.get(bar);
    if (!text || search.busy) return;
    search.busy = true;
    try {
      const next = search.at < 0 ? 0 : search.at + step;
      if (search.more && next >= search.matches.length) await fetchMatches(bar, search);
      if (searches.get(bar) !== search) return;
      const count = search.matches.length;
      search.at = count && (next + count) % count;
      const match = search.matches[search.at];
      if (match) await goTo(holder, match.dataset.sheet, match.textContent);
      status.textContent = match ? `${search.at + 1} of ${count}${search.more ? "+" : ""}` : "Not found";
    } catch {
      status.textContent = "Search failed. Try again.";
    } finally {
      search.busy = false;
    }
  }

  function showFind(element, open) {
    const bar = part(element, "find");
    bar.hidden = !open;
    if (open) bar.querySelector("input").select();
    (open ? bar.querySelector("input") : part(element, "pane"))?.focus({ preventScroll: true });
  }

  // Rows are seldom as tall as the space that was kept for them. The result undoes the jump.
  function holdPlace(block) {
    const pane = part(block, "pane");
    const [view, box, height] = [pane.getBoundingClientRect(), block.getBoundingClientRect(), pane.scrollHeight];
    const top = pane.scrollTop;
    const wasAtEnd = top > 0 && top + pane.clientHeight > height - 2;
    const above = box.bottom <= view.bottom && box.top < view.top ? 1 : Math.max(0, view.top - box.top) / box.height;
    return () => {
      const shift = (pane.scrollHeight - height) * (wasAtEnd ? 1 : above);
      if (shift) pane.scrollTop = top + shift;
    };
  }

  function distanceFromView(block) {
    const [view, box] = [part(block, "pane").getBoundingClientRect(), block.getBoundingClientRect()];
    return Math.max(view.top - box.bottom, box.top - view.bottom);
  }

  function unloadFarRows(pane, arrived) {
    const loaded = all(pane, ".workbook-block").filter((block) => placeholders.has(block));
    for (const block of loaded.length > BLOCKS_ALWAYS_KEPT ? loaded : []) {
      // A drawing may hang far below its row.
      const isNeeded = block.contains(arrived) || block.querySelector(".is-selected, .layer, .htmx-request");
      if (isNeeded || !block.isConnected || distanceFromView(block) < NEAR_PIXELS) continue;
      const [placeholder, table] = [placeholders.get(block), block.querySelector(":scope > table")];
      if (table) placeholder.querySelector(".workbook-waiting").style.height = getComputedStyle(table).height;
      const restore = holdPlace(block);
      block.replaceWith(placeholder);
      restore();
      htmx.process(placeholder);
    }
  }

  // Dragging the scroll bar passes over rows that nobody stops to read.
  document.addEventListener("htmx:beforeRequest", (event) => {
    const link = event.target.closest(".workbook-waiting a:not([data-wanted])");
    if (link && distanceFromView(link) > 0) event.preventDefault();
  });

  let afterSwap;
  document.addEventListener("htmx:beforeSwap", ({ target, detail }) => {
    afterSwap = null;
    if (!detail.shouldSwap || !target.isConnected) return;
    if (target.matches(".workbook-block")) {
      const [restore, placeholder] = [holdPlace(target), target.cloneNode(true)];
      const link = placeholder.querySelector("a");
      link.removeAttribute("class");
      delete link.dataset.wanted;
      afterSwap = (block) => {
        restore();
        placeholders.set(block, placeholder);
        unloadFarRows(part(block, "pane"), block);
      };
    } else if (target.matches(".workbook")) {
      const focused = document.activeElement;
      const bar = part(target, "find");
      afterSwap = (workbook) => {
        part(workbook, "find").replaceWith(bar);
        if (bar.contains(focused)) focused.focus({ preventScroll: true });
      };
    }
  });
  document.addEventListener("htmx:afterSwap", ({ target }) => {
    afterSwap?.(target);
    afterSwap = null;
  });

  // The zoom is kept on the workbook's parent, which outlives a change of sheet.
  function zoom(button) {
    const [{ style }, pane] = [button.closest(".workbook").parentElement, part(button, "pane")];
    const [before, top] = [Number(style.getPropertyValue("--zoom") || 1), pane.scrollTop];
    const after = ZOOMS[ZOOMS.indexOf(before) + Number(button.dataset.zoom)] ?? before;
    style.setProperty("--zoom", after);
    pane.scrollTop = (top * after) / before;
  }

  document.addEventListener("click", ({ target }) => {
    const cell = target.closest(`.workbook .cells ${CELLS}`);
    if (cell) select(cell);
    if (target.matches(".workbook-address")) target.select();
    const button = target.closest(".workbook button");
    const { find } = button?.dataset ?? {};
    if (button?.dataset.zoom) zoom(button);
    else if (Number(find)) findNext(part(button, "find"), Number(find));
    else if (find) showFind(button, find === "open");
  });

  document.addEventListener("keydown", async (event) => {
    const { target, key } = event;
    const workbook = target.closest?.(".workbook");
    if (!workbook || event.altKey || event.isComposing) return;
    const holder = workbook.parentElement;
    if (event.ctrlKey || event.metaKey) {
      if (key !== "f" || !workbook.querySelector("[data-find=open]:not([hidden])")) return;
      event.preventDefault();
      showFind(workbook, true);
    } else if (target.matches(".workbook-find input")) {
      if (key === "Enter") findNext(target.parentElement, event.shiftKey ? -1 : 1);
      if (key === "Escape") showFind(workbook, false);
    } else if (target.matches(".workbook-address") && key === "Enter") {
      await goTo(holder, workbook.dataset.sheet, target.value);
      holder.querySelector(".workbook-pane:has(.is-selected)")?.focus({ preventScroll: true });
    } else if (target.matches(".workbook-pane") && key in ARROWS && !event.shiftKey) {
      event.preventDefault();
      const selected = target.querySelector(".is-selected");
      const cell = selected ? neighbour(selected, ARROWS[key]) : target.querySelector(CELLS);
      if (!cell) return;
      reveal(cell);
      select(cell);
    }
  });

  // New tabs start unscrolled, and a change of sheet takes the keyboard's focus with the old ones.
  document.addEventListener("htmx:load", ({ target }) => {
    for (const tab of all(target, ".workbook-tabs [aria-current]")) {
      const tabs = tab.parentElement;
      tabs.scrollTo(tab.offsetLeft - tabs.offsetLeft - 60, tab.offsetTop - tabs.offsetTop - tab.offsetHeight);
      const lostFocus = target.matches(".workbook") && document.activeElement === document.body;
      if (lostFocus) tab.focus({ preventScroll: true });
    }
    // Saved pages have no server to search, but hold every row for the browser's own Find.
    for (const button of all(target, "[data-find=open]")) button.hidden = location.protocol === "file:";
  });

  window.grid = { follow, goTo, letters, rowNumber, slotsOf };
})();
