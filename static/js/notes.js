// Notes and their markers lead to each other. This much also works on a closed page.
(() => {
  const root = document.querySelector(".notes");
  const markers = new Map();
  const live = () => [...root.querySelectorAll(".note:not(.is-deleted)")];
  const placeOf = (note) => Object.fromEntries(new URLSearchParams(note.dataset.place));
  const fileOf = ({ label, file }) => label && document.querySelector(`.pane[data-label="${label}"] [data-file="${file}"]`);
  const tell = (words) => (root.querySelector(".notes-status").textContent = words);
  let current;

  // A marker lies inside what it marks, so it zooms and scrolls with it, and goes when that is unloaded.
  function draw() {
    const notes = live();
    for (const [note, marker] of markers) if (!notes.includes(note) || !marker.isConnected || marker.closest("a")) marker.remove();
    notes.forEach((note, index) => {
      if (!markers.get(note)?.isConnected) mark(note);
      const marker = markers.get(note);
      marker.dataset.number = index + 1;
      for (const each of [note, marker]) each.classList.toggle("is-current", note === current);
    });
    const badge = document.querySelector("[data-badge-for=notes]");
    if (badge) badge.textContent = notes.length || "";
    for (const button of document.querySelectorAll("[data-pin]")) button.hidden = !root.dataset.blank;
    changes.takeRecords();
  }

  function mark(note) {
    const [place, marker] = [placeOf(note), document.createElement("span")];
    const file = fileOf(place);
    const [element, x, y] = file ? places.find(file, place) : [];
    Object.assign(marker, { className: "note-marker", ariaHidden: true, onclick: () => open(note) });
    if (x) Object.assign(marker.style, { left: `${x}%`, top: `${y}%` });
    else marker.style.setProperty("--beside", element?.querySelectorAll(":scope > .note-marker").length ?? 0);
    element?.prepend(marker);
    markers.set(note, marker);
  }

  function open(note) {
    current = note;
    draw();
    document.dispatchEvent(new CustomEvent("desk:reveal", { detail: { element: note } }));
    (note.querySelector("textarea") ?? note.querySelector("a")).focus();
  }

  async function go(note) {
    const place = placeOf(note);
    current = note;
    tell("");
    try {
      await desk.show(place.label, Number(place.file));
      const file = fileOf(place);
      await places.go(file, place);
      draw();
      const marker = markers.get(note);
      // A slow answer may have displaced the note that was clicked since.
      if (current !== note) return go(current);
      if (!marker.isConnected) return file.animate({ opacity: [0.4, 1] }, 500);
      marker.scrollIntoView({ block: "center", inline: place.x ? "center" : "nearest" });
      marker.animate({ scale: [1, 1.6, 1] }, matchMedia("(prefers-reduced-motion)").matches ? 0 : 500);
    } catch {
      tell("That place could not be opened. Check your connection, and try again.");
    }
  }

  root.addEventListener("click", (event) => {
    const note = event.target.closest(".note");
    if (!note?.dataset.place || note.matches(".is-deleted") || event.target.closest("button")) return;
    event.preventDefault();
    // Clicks that move the caret in a note must not keep pulling the file back.
    if (note !== current || !event.target.matches("textarea")) go(note);
  });

  const changes = new MutationObserver((records) => records.some(({ target }) => !root.contains(target)) && draw());
  changes.observe(root.closest("main"), { childList: true, subtree: true });
  window.notes = { root, draw, live, open, placeOf, tell };
  draw();
})();
