// Saves a review as it is typed. Until the server has confirmed a change, a copy stays in this
// browser, and the next visit sends it. Of two tabs' texts, the server sets the older aside.

document.addEventListener("DOMContentLoaded", async () => {
  const PAUSE_MS = 700;
  const RETRY_MS = 4000;
  const PATIENCE_MS = 20000;
  const SIGN_IN = "Sign in again in another tab.";
  const REMOVED = "you no longer review for this set.";

  const url = document.querySelector("[data-saves-to]").dataset.savesTo;
  const form = document.querySelector(".review-form");
  const prefix = `review ${url} `;
  const own = prefix + form?.elements.tab.value;
  let [edits, confirmed, isSaving, isLeaving, timer] = [0, 0];

  // A browser may refuse storage. Saving works all the same.
  function attempt(action) {
    try {
      return action() ?? true;
    } catch {
      return false;
    }
  }

  // Signing in again, in another tab, changes the token.
  const token = () =>
    document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? document.querySelector("[name=csrfmiddlewaretoken]").value;

  async function post(values) {
    const body = new URLSearchParams({ ...values, csrfmiddlewaretoken: token() });
    try {
      const response = await fetch(url, { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
      return { status: response.type === "opaqueredirect" ? 401 : response.status, text: await response.text() };
    } catch {
      return { status: 0 };
    }
  }

  function read() {
    const { csrfmiddlewaretoken, ...values } = Object.fromEntries(new FormData(form));
    return values;
  }

  function tell(text, isTrouble) {
    const status = form.querySelector(".review-status");
    if (status.textContent !== text) status.textContent = text;
    status.classList.toggle("trouble", Boolean(isTrouble));
  }

  async function save() {
    timer = undefined;
    if (isSaving || edits === confirmed) return;
    const sent = edits;
    isSaving = true;
    const { status, text } = await post(read());
    isSaving = false;
    if (status === 200) {
      confirmed = sent;
      if (edits === confirmed) attempt(() => localStorage.removeItem(own));
      tell(edits === confirmed ? `Saved. ${text}`.trim() : "Saving…", text);
    } else if (status === 413) {
      return tell("Not saved: this is too long for one review. Shorten it.", true);
    } else if (status === 404) {
      return tell(`Not saved: ${REMOVED} Copy what you want to keep.`, true);
    } else {
      const mend = { 401: SIGN_IN, 403: `${SIGN_IN} If that does not help, ${REMOVED}` }[status] ?? "Trying again.";
      tell(`Not saved yet. ${mend} Keep this page open.`, true);
    }
    if (edits !== confirmed) timer ??= setTimeout(save, status === 200 ? PAUSE_MS : RETRY_MS);
  }

  form?.addEventListener("input", () => {
    edits += 1;
    attempt(() => localStorage.setItem(own, JSON.stringify(read())));
    if (!form.querySelector(".trouble")) tell("Saving…");
    timer ??= setTimeout(save, PAUSE_MS);
  });

  form?.addEventListener("submit", () => {
    form.elements.csrfmiddlewaretoken.value = token();
    isLeaving = true;
  });

  addEventListener("beforeunload", (event) => {
    if (edits !== confirmed && !isLeaving) event.preventDefault();
  });

  const left = (attempt(() => Object.keys(localStorage)) || []).filter((key) => key.startsWith(prefix) && key !== own);
  let isStale = false;
  for (const key of left) {
    const values = attempt(() => JSON.parse(localStorage[key]));
    if (!values.tab || (await post({ ...values, replay: "1" })).status !== 200) continue;
    const isShown = form && Object.entries(values).every(([name, value]) => ["tab", "saves"].includes(name) || read()[name] === value.trim());
    isStale = (attempt(() => localStorage.removeItem(key)) && !isShown) || isStale;
  }
  // Not a reload, which would send the form again if this page is the answer to one.
  if (isStale && !edits) location.replace(location.pathname);
});
