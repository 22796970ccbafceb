// Adding, deleting and bringing back notes. The form's controls hold all of the state.
(() => {
  const { root, draw, live, open, placeOf, tell } = notes;
  const [list, files] = [root.querySelector("ol"), root.querySelector("[data-whole-file]")];
  const controls = (note) => note.querySelectorAll("textarea, input");
  const find = (id) => [...list.children].find((note) => note.dataset.id === id);

  function set(control, value) {
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // `words` stand in until the server has made its own.
  function create(id, pin = "") {
    const note = new Range().createContextualFragment(root.dataset.blank).firstElementChild;
    for (const control of controls(note)) control.name = control.name.replace("-", `-${id}`);
    Object.assign(note.dataset, { id, place: pin });
    const { words = notes.describe(placeOf(note)), quote } = placeOf(note);
    note.querySelector("a").textContent = words + (quote ? `, “${quote}”` : "");
    controls(note)[0].ariaLabel = `Note on ${words}`;
    const key = (name) => name.padStart(64);
    return list.insertBefore(note, [...list.children].find((each) => key(each.dataset.id) > key(id)));
  }

  notes.describe = ({ label, file, words = [] }) => {
    const name = [...files.options].find(({ value }) => value === `label=${label}&file=${file}`)?.text;
    return [name, ...words].filter(Boolean).join(", ");
  };

  notes.add = (place) => {
    if (live().length >= root.dataset.most) {
      open(live().at(-1));
      return tell(`${root.dataset.most} notes is the most. Add to one of them, or delete one.`);
    }
    const fields = Object.entries({ ...place, words: notes.describe(place) }).filter(([, value]) => value || value === 0);
    tell("");
    // An id is random at its end, so that two tabs never make the same one.
    open(create(Date.now() + Math.random().toFixed(3).slice(-3), new URLSearchParams(fields)));
  };

  function redraw(note) {
    const [text, pin, deleted] = controls(note);
    const limit = note.querySelector(".note-limit");
    limit.hidden = [...text.value.trim()].length <= limit.dataset.longest;
    // A pin is saved only with its text, or another tab would clear it as a leftover.
    pin.value = text.value || deleted.value ? pin.value || note.dataset.place : "";
    note.hidden &&= !text.value;
    note.classList.toggle("is-deleted", note.hidden || (!text.value && deleted.value !== ""));
    note.querySelector(".note-deleted span").textContent = `Deleted: ${deleted.value}`;
  }

  root.addEventListener("click", ({ target }) => {
    if (target.matches("[data-add-whole]")) notes.add(Object.fromEntries(new URLSearchParams(files.value)));
    if (!target.matches("[data-delete], [data-undo]")) return;
    const note = target.closest(".note");
    const [text, , deleted] = controls(note);
    if (target.matches("[data-undo]")) {
      set(text, deleted.value);
      set(deleted, "");
      return open(note);
    }
    const words = text.value.trim() && text.value;
    [text.value, note.hidden] = ["", !words];
    set(deleted, words);
    (note.hidden ? root.querySelector("[data-pin]") : note.querySelector("[data-undo]")).focus();
    draw();
  });

  list.addEventListener("input", ({ target }) => redraw(target.closest(".note")));

  document.addEventListener("sheet:restoring", ({ detail: { values } }) => {
    for (const [name, value] of Object.entries(values)) {
      const id = /^(?:note-(.+)|pin-(.+)-deleted)$/.exec(name)?.slice(1).join("");
      if (id && value && !find(id)) create(id, values[`pin-${id}`]);
    }
  });
  const redrawAll = () => ([...list.children].forEach(redraw), draw());
  document.addEventListener("sheet:restored", redrawAll);
  redrawAll();
})();
