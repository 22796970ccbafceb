// The rubric's filter, keys and running totals. Its radio buttons hold the answers.

(() => {
  const rubric = document.querySelector(".rubric");
  const part = (name) => rubric.querySelector(`.rubric-${name}`);
  const all = (selector, within = rubric) => [...within.querySelectorAll(selector)];
  const rows = all(".rubric-item");
  const cellsOf = (row) => all("[role=radiogroup]", row);
  const chosen = (cell) => cell.querySelector(":checked");
  let stop, sought;

  // Not after each mark, or an item would vanish from under the pointer.
  function filter() {
    const [words, kind] = [part("find").value.trim().toLowerCase(), part("show")?.value];
    for (const row of rows) row.hidden = !row.matches(kind || "*") || !row.firstChild.textContent.toLowerCase().includes(words);
    const shown = rows.filter((row) => !row.hidden);
    part("about").hidden = words || kind;
    part("found").textContent = words || kind ? `${shown.length || "None"} of ${rows.length} items` : "";
    if (stop && shown[0]) setStop(cellsOf(shown[0])[0]);
  }

  // As score_of() does on the server.
  function count() {
    const totals = all(".total").map((element) => ({ element, points: 0, possible: 0 }));
    for (const row of rows) {
      const score = Number(row.dataset.score);
      const marks = cellsOf(row).map((cell) => chosen(cell)?.value);
      marks.forEach((mark, at) => {
        if (mark === "met") totals[at].points += score;
        if (mark?.endsWith("met") && score > 0) totals[at].possible += score;
      });
      row.classList.toggle("unscored", marks.includes(undefined));
      row.classList.toggle("unjudged", marks.includes("cannot-judge"));
    }
    const figure = (points) => String(Number(points.toFixed(2))).replace("-", "−");
    for (const { element, points, possible } of totals) element.textContent = `${figure(points)} of ${figure(possible)}`;
    const left = (rubric.dataset.left = all(".unscored").length);
    part("left").textContent = left ? `${left} of ${rows.length} left` : "All scored";
    rubric.dataset.missing = left ? `Score every item before you submit. ${left} still to go.` : "";
    if (part("next")) part("next").disabled = !left;
  }

  // The whole list is one tab stop.
  function setStop(cell) {
    for (const radio of stop ? all("input", stop) : []) radio.tabIndex = -1;
    stop = cell;
    for (const radio of all("input", stop)) radio.tabIndex = 0;
  }

  function goTo(cell, block = "nearest") {
    (chosen(cell) ?? cell.querySelector("input")).focus({ preventScroll: true });
    cell.closest("li").scrollIntoView({ block });
    // An item can be taller than the list.
    cell.scrollIntoView({ block: "nearest" });
  }

  function mark(cells, value) {
    for (const cell of cells) cell.querySelector(`[value=${value}]`).checked = true;
    chosen(cells[0]).dispatchEvent(new Event("input", { bubbles: true }));
  }

  function nextUnscored() {
    const at = rows.indexOf(stop.closest("li"));
    // From an item that was skipped on purpose, go on to the one after.
    const from = at + (stop === sought && rubric.contains(document.activeElement));
    const row = [...rows.slice(from), ...rows].find((one) => one.matches(".unscored"));
    if (row.hidden) {
      part("find").value = part("show").value = "";
      filter();
    }
    goTo((sought = cellsOf(row).find((cell) => !chosen(cell))), "center");
  }

  function onKey(event) {
    const cell = event.target.closest("[role=radiogroup]");
    if (!cell || event.altKey || event.ctrlKey || event.metaKey) return;
    const row = cellsOf(cell.parentNode);
    const cells = all("li:not([hidden]) [role=radiogroup]");
    // By the key's place, since Shift and the keyboard's layout change its character.
    const value = all("input", cell)[(/\d/.test(event.key) ? event.key : event.code.split("Digit")[1]) - 1]?.value;
    let by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row.length, ArrowDown: row.length, Enter: 1 }[event.key];
    if (!value && !by) return;
    event.preventDefault();
    if (value) {
      if (event.repeat) return;
      mark(event.shiftKey ? row : [cell], value);
      by = event.shiftKey ? row.length - row.indexOf(cell) : 1;
    }
    goTo(cells[cells.indexOf(cell) + by] ?? cell);
  }

  part("head").addEventListener("input", filter);
  if (part("foot")) count();
  if (!part("next")) return;
  for (const radio of all("[type=radio]")) radio.tabIndex = -1;
  setStop(cellsOf(rows[0])[0]);
  const list = part("body");
  list.addEventListener("keydown", onKey);
  list.addEventListener("input", count);
  list.addEventListener("focusin", ({ target }) => target.name && setStop(target.parentNode));
  list.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    const cells = cellsOf(target.closest("li"));
    mark(cells, target.value);
    chosen(cells[0]).focus({ preventScroll: true });
  });
  part("next").addEventListener("click", nextUnscored);
  rubric.addEventListener("focusout", ({ relatedTarget }) => rubric.contains(relatedTarget) || (sought = null));
  rubric.addEventListener("answers:seek", nextUnscored);
  document.addEventListener("sheet:restored", count);
})();
