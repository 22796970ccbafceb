// Saves the verdict form as it is typed. Until the server has confirmed a change, a copy stays in
// this browser. No text is ever overwritten unseen: what cannot be put back is set aside and shown.

(() => {
  const PAUSE_MS = 700;
  const RETRY_MS = 4000;
  const TIMEOUT_MS = 15000;
  const ACTIVITY_MS = 45000;

  // Each page has a key of its own. A browser may refuse storage; saving works all the same.
  function localCopies(url) {
    const prefix = `draft ${url} `;
    const own = prefix + Math.random();
    const attempt = (action) => {
      try {
        return action();
      } catch {
        return null;
      }
    };
    const others = () =>
      Object.keys(localStorage)
        .filter((key) => key.startsWith(prefix) && key !== own)
        .map((key) => ({ key, ...JSON.parse(localStorage.getItem(key)) }));
    return {
      write: (draft) => attempt(() => localStorage.setItem(own, JSON.stringify(draft)) ?? true),
      clear: (key = own) => attempt(() => localStorage.removeItem(key)),
      strays: () => attempt(others) ?? [],
    };
  }

  // From the cookie, since signing in again in another tab outdates the one in the form.
  const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

  // Resolves to null when there is no connection.
  function post(url, fields = {}) {
    return fetch(url, {
      method: "POST",
      headers: { "HX-Request": "true", "X-CSRFToken": csrfToken() },
      body: new URLSearchParams(fields),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => null);
  }

  const answerOf = (response) => (response?.ok ? response.json().catch(() => null) : null);

  // Sends what other pages left unsent, and says whether any of it is missing from `text`.
  async function setStraysAside(url, local, text) {
    let found = false;
    for (const { key, critique } of local.strays()) {
      if (!text.includes(critique.trim())) {
        if (!(await post(`${url}draft/`, { critique, set_aside: "" }))?.ok) continue;
        found = true;
      }
      local.clear(key);
    }
    return found;
  }

  function keepSaving(form) {
    const url = form.dataset.draft;
    const local = localCopies(url);
    const status = form.querySelector(".draft-status");
    const { verdict, critique, revision, csrfmiddlewaretoken } = form.elements;
    const draft = () => ({ verdict: verdict.value, critique: critique.value, revision: revision.value });
    let unsaved = false;
    let submitFailed = false;
    let otherText = false;
    let edits = 0;
    let timer;
    let queue = Promise.resolve();

    function tell(text, { trouble = false, signIn = false } = {}) {
      status.textContent = text;
      status.classList.toggle("trouble", trouble);
      if (signIn) {
        const link = { href: "/sign-in/", target: "_blank", textContent: "Sign in again" };
        status.append(" ", Object.assign(document.createElement("a"), link));
      }
    }

    function changed() {
      unsaved = true;
      edits += 1;
      local.write(draft());
      if (!status.classList.contains("trouble")) tell("Saving…");
      clearTimeout(timer);
      timer = setTimeout(save, PAUSE_MS);
    }

    // One at a time, so that an older text can never arrive after a newer one.
    function save() {
      clearTimeout(timer);
      queue = queue.then(() => unsaved && send());
      return queue;
    }

    async function send() {
      const sent = edits;
      const response = await post(`${url}draft/`, draft());
      const answer = await answerOf(response);
      if (!answer) return failed(response);
      revision.value = answer.revision;
      unsaved = edits !== sent;
      if (unsaved) local.write(draft());
      else local.clear();
      otherText ||= answer.displaced;
      const trouble =
        answer.closed ||
        (submitFailed && "Saved, but not submitted. Press Submit again.") ||
        (otherText && "Saved. Reload to see text from another tab too.");
      tell(trouble || (unsaved ? "Saving…" : "Draft saved"), { trouble: Boolean(trouble) });
    }

    function failed(response) {
      const kept = local.write(draft()) ? "Kept on this computer." : "Keep this page open.";
      const signIn = [401, 403, 404].includes(response?.status);
      const cause = signIn ? "you are signed out" : response ? "the server failed" : "no connection";
      tell(`Not saved: ${cause}. ${kept}`, { trouble: true, signIn });
      timer = setTimeout(save, RETRY_MS);
    }

    // A tab that comes back into use shows what was written elsewhere meanwhile.
    async function catchUp() {
      const before = edits;
      await save();
      if (unsaved) return;
      const answer = await answerOf(await post(`${url}activity/`));
      if (answer?.closed) tell(answer.closed, { trouble: true });
      if (answer && edits === before && answer.revision > Number(revision.value)) showAfresh();
    }

    // Leave the page only once the server is known to be there.
    async function submit(event) {
      event.preventDefault();
      submitFailed = false;
      changed();
      await save();
      submitFailed = unsaved;
      if (submitFailed) return;
      if ((await setStraysAside(url, local, critique.value)) || otherText) {
        form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "other_text" }));
      }
      csrfmiddlewaretoken.value = csrfToken();
      form.submit();
    }

    async function restore() {
      // The server may have taken a save whose answer never came. A copy then continues its text.
      const continues = (copy) => copy.critique !== critique.value && copy.critique.includes(critique.value);
      const copy = local.strays().find((one) => one.revision === revision.value || continues(one));
      if (copy) {
        [verdict.value, critique.value] = [copy.verdict, copy.critique];
        changed();
        local.clear(copy.key);
      }
      if (await setStraysAside(url, local, critique.value)) {
        otherText = true;
        if (!edits) showAfresh();
      }
    }

    form.addEventListener("input", changed);
    form.addEventListener("submit", submit);
    addEventListener("online", save);
    addEventListener("focus", catchUp);
    document.addEventListener("visibilitychange", save);
    addEventListener("beforeunload", (event) => {
      if (unsaved && !local.write(draft())) event.preventDefault();
    });
    reportActivity(url, (closed) => tell(closed, { trouble: true }));
    restore();
  }

  // Not a reload, which would send the form again if this page is the answer to one.
  const showAfresh = () => location.replace(location.pathname);

  // Reading counts as work: it renews the grader's hold on the pair.
  function reportActivity(url, onClosed) {
    let active = false;
    for (const sign of ["keydown", "pointermove", "scroll"]) {
      document.addEventListener(sign, () => (active = true), { capture: true, passive: true });
    }
    setInterval(async () => {
      // What happens inside a framed web page is not heard out here.
      const isInFrame = document.hasFocus() && document.querySelector("iframe:hover");
      if (!active && !isInFrame) return;
      active = false;
      const answer = await answerOf(await post(`${url}activity/`));
      if (answer?.closed) onClosed(answer.closed);
    }, ACTIVITY_MS);
  }

  const form = document.querySelector("[data-draft]");
  const closed = document.querySelector("[data-closed-draft]");
  if (form) {
    keepSaving(form);
  } else if (closed) {
    const url = closed.dataset.closedDraft;
    setStraysAside(url, localCopies(url), closed.textContent).then((found) => found && showAfresh());
  }
})();
