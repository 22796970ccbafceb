// Until the server has confirmed a change, a copy stays in this browser. It is kept under the pair's
// address, which opens for one grader only. A browser may refuse storage; saving works all the same.

drafts.copies = (url) => {
  const prefix = `draft ${url} `;
  const own = prefix + Math.random();
  const isText = (name) => name === "critique" || name.startsWith("note-");

  function attempt(action) {
    try {
      return action() ?? true;
    } catch {
      return false;
    }
  }

  // What other pages left unsent: the values that `page` can take, and the texts that it cannot.
  function strays(page) {
    const found = { keys: [], values: {}, aside: [] };
    for (const key of attempt(() => Object.keys(localStorage)) || []) {
      if (!key.startsWith(prefix) || key === own) continue;
      const copy = attempt(() => JSON.parse(localStorage[key]));
      const { critique = "", verdict = "", values = { critique, verdict }, seen = page.values, tried = [] } = copy;
      found.keys.push(key);
      found.aside.push(...(copy.aside ?? []));
      for (const [name, value] of Object.entries(values)) {
        const now = found.values[name] ?? page.values[name] ?? "";
        if (value === now) continue;
        // The server may have taken a save whose answer never came.
        const follows = isText(name) ? value.includes(now) : tried.includes(`${name}=${now}`);
        // A critique argues for the whole draft, so it does not replace a newer draft's.
        const untouched = now === (seen[name] ?? "") && (name !== "critique" || copy.revision === page.revision);
        if ((copy.corrects ?? "0") === page.corrects && (follows || untouched)) found.values[name] = value;
        else if (isText(name) && !now.includes(value.trim())) found.aside.push(value);
      }
    }
    return found;
  }

  return {
    isText,
    strays,
    write: (copy) => attempt(() => localStorage.setItem(own, JSON.stringify(copy))),
    clear: (keys = [own]) => attempt(() => keys.forEach((key) => localStorage.removeItem(key))),
    setAside: (texts) => drafts.post(`${url}draft/`, [["set_aside", ""], ...texts.map((text, n) => [`note-${n}`, text])]),
  };
};

// Not a reload, which would send the form again if this page is the answer to one.
drafts.showAfresh = () => location.replace(location.pathname);

// A pair that has closed still keeps what was written for it.
(async () => {
  const closed = document.querySelector("[data-closed-draft]");
  if (!closed) return;
  const { closedDraft: url, seen, revision, corrects } = closed.dataset;
  const local = drafts.copies(url);
  const { keys, values, aside } = local.strays({ values: JSON.parse(seen), revision, corrects });
  const changed = Object.keys(values).length;
  if (aside.length && (await local.setAside(aside)).status !== 204) return;
  if (changed && (await drafts.post(`${url}draft/`, { ...values, seen, revision, partial: "" })).status !== 200) return;
  if (local.clear(keys) && (changed || aside.length)) drafts.showAfresh();
})();
