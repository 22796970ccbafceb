// The O*NET picker: what is ticked joins the chosen list, so that the next search cannot lose it.

for (const picker of document.querySelectorAll(".onet-picker")) {
  const chosen = picker.querySelector("[data-chosen]");
  const words = picker.querySelector("[name=onet_words]");
  const boxIn = (list, number) => list?.querySelector(`input[value="${number}"]`);
  const found = () => picker.querySelector("[data-found]");

  // A result only mirrors the chosen list, which alone is posted.
  picker.addEventListener("htmx:afterSwap", () => {
    for (const box of found()?.querySelectorAll("input") ?? []) {
      box.removeAttribute("name");
      box.checked = Boolean(boxIn(chosen, box.value)?.checked);
    }
  });

  // On "input", which comes first, so that a form that saves itself finds the list up to date.
  picker.addEventListener("input", ({ target: box }) => {
    if (box.type !== "checkbox") return;
    if (!boxIn(chosen, box.value)) {
      chosen.append(box.closest("li").cloneNode(true));
      boxIn(chosen, box.value).name = "onet_tasks";
    }
    for (const list of [chosen, found()]) {
      const twin = boxIn(list, box.value);
      if (twin) twin.checked = box.checked;
    }
  });

  words.addEventListener("keydown", (event) => {
    if (event.key === "Enter") event.preventDefault();
  });

  words.form?.addEventListener("change", ({ target }) => {
    if (["prompt", "occupation"].includes(target.name)) {
      words.dispatchEvent(new Event("onet-refresh"));
    }
  });
}
