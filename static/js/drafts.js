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
    let submitFailed = false;
    let displaced = false;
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
      displaced ||= answer.displaced;
      if (answer.closed) tell(answer.closed, { trouble: true });
      else if (submitFailed) tell("Saved, but not submitted. Press Submit again.", { trouble: true });
      else if (displaced) tell("Saved. Reload to see text from another tab too.", { trouble: true });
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
      submitFailed = false;
      changed();
      await save();
      if (unsaved) {
        submitFailed = true;
        return;
      }
      csrfmiddlewaretoken.value = csrfToken();
      form.submit();
    });

    const left = local.read();
    if (!left) return;
    // The server may have taken a save whose answer never arrived. The copy then continues its text.
    const saved = critique.value.trim();
    if (left.revision === revision.value || (left.critique.includes(saved) && left.critique !== critique.value)) {
      [verdict.value, critique.value] = [left.verdict, left.critique];
      changed();
    } else {
      setAside(url).then((kept) => kept && !edits && location.reload());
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

  // For unsent text that the server's draft has overtaken: keep both, and replace neither.
  async function setAside(url) {
    const local = localCopy(url);
    const left = local.read();
    const response = left && (await post(`${url}draft/`, { ...left, set_aside: "" }).catch(() => null));
    if (response?.ok && local.read()?.critique === left.critique) local.clear();
    return response?.ok;
  }

  const form = document.querySelector("[data-draft]");
  const closed = document.querySelector("[data-closed-draft]");
  if (form) {
    keepSaving(form);
    reportActivity(form.dataset.draft);
  } else if (closed) {
    setAside(closed.dataset.closedDraft).then((kept) => kept && location.reload());
  }
})();
