// Saves the verdict form as it is typed. Until the server has confirmed a change, a copy stays in
// this browser, and is put back the next time that the page opens.

(() => {
  const PAUSE_MS = 700;
  const RETRY_MS = 4000;
  const TIMEOUT_MS = 15000;
  const ACTIVITY_MS = 45000;

  // A browser may refuse storage. Saving to the server works all the same.
  function localCopy(url) {
    const attempt = (action) => {
      try {
        return action(`draft ${url}`);
      } catch {
        return null;
      }
    };
    return {
      read: () => attempt((key) => JSON.parse(localStorage.getItem(key))),
      write: (draft) => attempt((key) => localStorage.setItem(key, JSON.stringify(draft)) ?? true),
      clear: () => attempt((key) => localStorage.removeItem(key)),
    };
  }

  // From the cookie, since signing in again in another tab outdates the one in the form.
  const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

  function post(url, fields = {}) {
    return fetch(url, {
      method: "POST",
      headers: { "HX-Request": "true", "X-CSRFToken": csrfToken() },
      body: new URLSearchParams(fields),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  }

  function keepSaving(form) {
    const url = form.dataset.draft;
    const local = localCopy(url);
    const status = form.querySelector(".draft-status");
    const { verdict, critique, revision, csrfmiddlewaretoken } = form.elements;
    const draft = () => ({ verdict: verdict.value, critique: critique.value, revision: revision.value });
    let unsaved = false;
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
      const response = await post(`${url}draft/`, draft()).catch(() => null);
      const answer = response?.ok && (await response.json().catch(() => null));
      if (!answer) return failed(response);
      revision.value = answer.revision;
      unsaved = edits !== sent;
      if (unsaved) local.write(draft());
      else local.clear();
      if (answer.closed) tell(answer.closed, { trouble: true });
      else tell(unsaved ? "Saving…" : "Draft saved");
    }

    function failed(response) {
      const kept = local.write(draft()) ? "Kept on this computer." : "Keep this page open.";
      const signIn = [401, 403, 404].includes(response?.status);
      const cause = signIn ? "you are signed out" : response ? "the server failed" : "no connection";
      tell(`Not saved: ${cause}. ${kept}`, { trouble: true, signIn });
      timer = setTimeout(save, RETRY_MS);
    }

    form.addEventListener("input", changed);
    addEventListener("online", save);
    document.addEventListener("visibilitychange", save);
    addEventListener("beforeunload", (event) => {
      if (unsaved && !local.write(draft())) event.preventDefault();
    });

    // Leave the page only once the server is known to be there.
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      changed();
      await save();
      if (unsaved) return;
      csrfmiddlewaretoken.value = csrfToken();
      form.submit();
    });

    const left = local.read();
    if (left) {
      [verdict.value, critique.value, revision.value] = [left.verdict, left.critique, left.revision];
      changed();
    }
  }

  // Reading counts as work: it renews the grader's hold on the pair.
  function reportActivity(url) {
    let active = false;
    for (const sign of ["keydown", "pointermove", "scroll"]) {
      document.addEventListener(sign, () => (active = true), { capture: true, passive: true });
    }
    setInterval(() => {
      if (active) post(`${url}activity/`).catch(() => {});
      active = false;
    }, ACTIVITY_MS);
  }

  async function rescue(url) {
    const local = localCopy(url);
    const left = local.read();
    if (left && (await post(`${url}draft/`, left)).ok) {
      local.clear();
      location.reload();
    }
  }

  const form = document.querySelector("[data-draft]");
  const closed = document.querySelector("[data-closed-draft]");
  if (form) {
    keepSaving(form);
    reportActivity(form.dataset.draft);
  } else if (closed) {
    rescue(closed.dataset.closedDraft);
  }
})();
