// The rubric builder. Each item is three controls, so two tabs can work on different items.
(() => {
  const form = document.getElementById("task");
  const list = form.querySelector(".rubric-builder");
  const blank = document.getElementById("blank-item");
  const pasted = document.getElementById("pasted");
  const { mostItems, mostPoints, mostCharacters } = list.dataset;

  const partsOf = (row) => {
    const [place, words, score] = row.querySelectorAll("input, textarea");
    return { place, words, score };
  };
  const isRemoved = (row) => row.classList.contains("removed");
  const written = () => [...list.children].filter((row) => !isRemoved(row) && partsOf(row).words.value.trim());
  const pointsIn = (typed) => Number(typed.replace(/\s/g, "").replace(/[−–]/, "-").replace("+-", "-").replace(",", "."));
  const save = () => pasted.dispatchEvent(new Event("input", { bubbles: true }));
  const setText = (node, text) => node.textContent === text || (node.textContent = text);

  function addRow(key = `t${Date.now().toString(36)}${Math.random().toString(36).slice(2, 8)}`) {
    list.insertAdjacentHTML("beforeend", blank.innerHTML.replaceAll("KEY", key));
    return list.lastElementChild;
  }

  function setRemoved(row, removed) {
    row.classList.toggle("removed", removed);
    // A disabled control is not sent, so the item is gone from the draft and can still be put back.
    for (const control of Object.values(partsOf(row))) control.disabled = removed;
  }

  // Only a place that is out of order changes, so that a small edit is a small save.
  function fixPlaces() {
    let last = 0;
    for (const { place } of written().map(partsOf)) {
      if (!(Number(place.value) > last)) place.value = last + 1;
      last = Number(place.value);
    }
  }

  function describe() {
    let number = 0;
    for (const row of list.children) {
      if (isRemoved(row) || row.dataset.number === `${++number}`) continue;
      row.dataset.number = number;
      for (const control of row.querySelectorAll("[aria-label]")) control.ariaLabel = control.ariaLabel.replace(/ ?\d*$/, ` ${number}`);
    }
    const points = written().map(partsOf).map(({ words, score }) => {
      const value = pointsIn(score.value);
      score.ariaInvalid = !(value && Math.abs(value) <= mostPoints);
      words.ariaInvalid = words.value.trim().length > mostCharacters;
      score.classList.toggle("danger", value < 0);
      return value || 0;
    });
    const sum = (sign) => +points.reduce((total, value) => total + Math.max(sign * value, 0), 0).toFixed(2);
    const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
    const total = `${counted(points.length, "item")}, worth up to ${counted(sum(1), "point")}${sum(-1) ? `, with ${sum(-1)} in penalties` : ""}.`;
    setText(document.getElementById("rubric-total"), points.length > mostItems ? `${total} That is more than ${mostItems} items.` : total);
  }

  function move(row, button, side) {
    const other = row[side === "up" ? "previousElementSibling" : "nextElementSibling"];
    if (!other) return;
    // The other row moves, so that this one's button keeps the focus.
    row[side === "up" ? "after" : "before"](other);
    const [own, theirs] = [row, other].map((one) => partsOf(one).place);
    if (own.value && theirs.value) [own.value, theirs.value] = [theirs.value, own.value];
    button.scrollIntoView({ block: "nearest" });
  }

  async function paste(button) {
    const lines = pasted.value;
    button.disabled = true;
    const { answer } = await drafts.post(`${form.dataset.draft}lines/`, { lines });
    button.disabled = false;
    const tooMany = written().length + answer?.items?.length > mostItems && `That would make more than ${mostItems} items.`;
    const trouble = answer?.items ? tooMany : (answer?.error ?? "They could not be added just now. Check that you are online and signed in, and try again.");
    setText(document.getElementById("paste-error"), trouble || "");
    if (trouble) return;
    for (const row of [...list.children]) if (!partsOf(row).words.value.trim()) row.remove();
    for (const { key, score, criterion } of answer.items) {
      const parts = partsOf(addRow(key));
      [parts.words.value, parts.score.value] = [criterion, score];
    }
    pasted.value = pasted.value.replace(lines, "");
  }

  const actions = {
    add: () => partsOf(addRow()).words.focus(),
    up: (row, button) => move(row, button, "up"),
    down: (row, button) => move(row, button, "down"),
    remove(row) {
      if (partsOf(row).words.value.trim()) {
        setRemoved(row, true);
        row.querySelector("[data-does=restore]").focus();
      } else {
        row.remove();
        form.querySelector("[data-does=add]").focus();
      }
    },
    restore(row) {
      setRemoved(row, false);
      partsOf(row).words.focus();
    },
    paste: (_, button) => paste(button),
  };

  form.addEventListener("click", async (event) => {
    const button = event.target.closest("[data-does]");
    if (!button) return;
    event.preventDefault();
    await actions[button.dataset.does](button.closest("li"), button);
    fixPlaces();
    describe();
    save();
  });

  list.addEventListener("input", ({ target }) => {
    const { place, words, score } = partsOf(target.closest("li"));
    if (target === words && !place.value) score.value ||= "1";
    fixPlaces();
    describe();
  });

  // What another tab saved, or this browser kept, is about to be written to the controls.
  document.addEventListener("sheet:restoring", ({ detail: { values } }) => {
    const rows = new Map([...list.children].map((row) => [row.dataset.key, row]));
    for (const [name, value] of Object.entries(values)) {
      const key = value && name.match(/^(?:note-item|score|place)-([a-z0-9]+)$/)?.[1];
      if (!key) continue;
      if (!rows.has(key)) rows.set(key, addRow(key));
      setRemoved(rows.get(key), false);
    }
  });

  document.addEventListener("sheet:restored", () => {
    const placeOf = (row) => Number(partsOf(row).place.value) || Number.MAX_SAFE_INTEGER;
    const focused = document.activeElement;
    const sorted = [...list.children].sort((one, other) => placeOf(one) - placeOf(other));
    sorted.forEach((row, at) => list.children[at] === row || list.children[at].before(row));
    focused?.focus({ preventScroll: true });
    describe();
  });

  describe();
})();
