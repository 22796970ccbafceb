// Saves each control of the verdict form as it changes, and takes in what other tabs have saved.
// No text is ever overwritten unseen: what cannot be put back is set aside and shown.

document.addEventListener("DOMContentLoaded", () => {
  const PAUSE_MS = 700;
  const RETRY_MS = 4000;

  const form = document.querySelector("[data-draft]");
  const url = form.dataset.draft;
  const local = drafts.copies(url);
  const status = form.querySelector(".draft-status");
  const { critique, revision, seen } = form.elements;
  const corrects = form.elements.corrects?.value ?? "0";
  const saved = JSON.parse(seen.value);
  const unsaved = new Set();
  const tried = new Set();
  const aside = [];
  let [edits, closed, behind, otherText, submitFailed, submitting] = [0];
  let timer;
  let queue = Promise.resolve();

  const pick = (values, names) => Object.fromEntries([...names].map((name) => [name, values[name] ?? ""]));
  const isUnsaved = () => unsaved.size + aside.length > 0;
  const isFailing = () => /^Not saved/.test(status.textContent);
  // One request at a time, so that an older text can never arrive after a newer one.
  const inTurn = (step) => (queue = queue.then(step, step));

  function read() {
    const { csrfmiddlewaretoken, revision, seen, corrects, other_text, ...values } = Object.fromEntries(new FormData(form));
    return values;
  }

  function write(values) {
    if (!Object.keys(values).length) return false;
    document.dispatchEvent(new CustomEvent("sheet:restoring", { detail: { values: { ...read(), ...values } } }));
    for (const control of [...form.elements].filter(({ name }) => Object.hasOwn(values, name))) {
      if (["radio", "checkbox"].includes(control.type)) control.checked = control.value === values[control.name];
      else control.value = values[control.name];
    }
    return document.dispatchEvent(new CustomEvent("sheet:restored"));
  }

  const changes = () => ({ values: pick(read(), unsaved), seen: pick(saved, unsaved), revision: revision.value, corrects });
  const keepCopy = () => local.write({ ...changes(), tried: [...tried], aside });

  function tell(text, trouble) {
    if (status.textContent !== text) status.textContent = text;
    status.classList.toggle("trouble", Boolean(trouble));
  }

  function report() {
    const trouble =
      closed ||
      (!isUnsaved() && submitFailed && "Saved, but not submitted. Press Submit again.") ||
      (!isUnsaved() && (otherText || behind) && "Saved. Reload to see text from another tab too.");
    tell(trouble || (isUnsaved() ? "Saving…" : "Draft saved"), trouble);
  }

  function changed() {
    const values = read();
    for (const name in { ...saved, ...values }) {
      if ((values[name] ?? "") !== (saved[name] ?? "")) unsaved.add(name);
    }
    if (!isUnsaved()) return;
    edits += 1;
    keepCopy();
    if (!isFailing()) report();
    // Not put off by each key, so that an unbroken run of typing is saved as it goes.
    timer ??= setTimeout(save, PAUSE_MS);
  }

  function save() {
    timer = void clearTimeout(timer);
    return inTurn(send);
  }

  async function send() {
    if (!isUnsaved()) return;
    if (aside.length) {
      const texts = [...aside];
      const response = await local.setAside(texts);
      if (response.status !== 204) return failed(response);
      aside.splice(0, texts.length);
      otherText = true;
    }
    if (unsaved.size) {
      const { values, seen, ...page } = changes();
      for (const name of unsaved) if (!local.isText(name)) tried.add(`${name}=${values[name]}`);
      keepCopy();
      const response = await drafts.post(`${url}draft/`, { ...values, ...page, seen: JSON.stringify(seen), partial: "" });
      if (!response.answer?.revision) return failed(response);
      const now = read();
      for (const name in values) if ((now[name] ?? "") === values[name]) unsaved.delete(name);
      Object.assign(saved, values);
      tried.clear();
      otherText ||= response.answer.displaced;
      takeIn(response.answer);
    }
    if (isUnsaved()) keepCopy();
    else local.clear();
    report();
  }

  function failed({ status: code, answer }) {
    const later = !code || code >= 500 ? " It will be sent later." : "";
    const kept = (keepCopy() ? "Kept on this computer." : "Keep this page open.") + later;
    const signedOut = [401, 403, 404].includes(code);
    const cause = signedOut ? "you are signed out" : code === 400 ? "the text is too long" : code ? "the server failed" : "no connection";
    const text = `Not saved: ${answer?.error ?? `${cause}.`} ${kept} `;
    // Left alone if it is the same, since the link may have the focus.
    if (!status.textContent.startsWith(text)) {
      tell(text, true);
      const link = { href: "/sign-in/", target: "_blank", textContent: "Sign in again" };
      if (signedOut) status.append(Object.assign(document.createElement("a"), link));
    }
    timer ??= setTimeout(save, RETRY_MS);
  }

  // The critique changes only as the grader comes back to it, never under their eyes.
  function takeIn(answer, onReturn) {
    const { values } = answer;
    const news = Object.keys(values ? { ...saved, ...values } : {}).filter((name) => (values[name] ?? "") !== (saved[name] ?? ""));
    const taken = pick(values, news.filter((name) => !unsaved.has(name) && (onReturn || name !== "critique")));
    Object.assign(saved, taken);
    behind = Object.keys(taken).length < news.length;
    if (!behind) revision.value = answer.revision;
    closed = answer.closed;
    if (write(taken) && submitting) otherText = true;
  }

  function catchUp(onReturn) {
    save();
    inTurn(async () => {
      if (isUnsaved()) return;
      const { answer } = await drafts.post(`${url}activity/`, { revision: revision.value, corrects });
      if (!answer) return;
      const wasClosed = closed;
      takeIn(answer, onReturn);
      if (closed || wasClosed || answer.values) report();
    });
  }

  function takeStrays() {
    const strays = local.strays({ values: read(), revision: revision.value, corrects });
    aside.push(...strays.aside);
    const restored = write(strays.values);
    changed();
    if (!isUnsaved() || keepCopy()) local.clear(strays.keys);
    return restored;
  }

  // Leave the page only once the server is known to be there.
  async function submit(event) {
    if (event.submitter?.hasAttribute("formaction")) return;
    event.preventDefault();
    if (submitting) return;
    [submitting, submitFailed] = [true, false];
    if (takeStrays()) otherText = true;
    unsaved.add("critique");
    await save();
    // Anything typed while that was on its way.
    if (isUnsaved() && !isFailing()) await save();
    [submitting, submitFailed] = [false, isUnsaved()];
    if (submitFailed) return;
    if (otherText) form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "other_text" }));
    stamp();
    form.submit();
  }

  function stamp() {
    seen.value = JSON.stringify(saved);
    for (const token of document.getElementsByName("csrfmiddlewaretoken")) token.value = drafts.csrfToken();
  }

  function leave(event) {
    stamp();
    if (!event.submitter?.hasAttribute("data-discards") || event.defaultPrevented) return;
    unsaved.clear();
    local.clear();
  }

  document.addEventListener("input", ({ target }) => target.form === form && changed());
  form.addEventListener("submit", submit);
  addEventListener("submit", leave);
  critique.addEventListener("focus", () => behind && catchUp(true));
  addEventListener("focus", () => catchUp(true));
  addEventListener("online", save);
  document.addEventListener("visibilitychange", () => isFailing() || save());
  addEventListener("beforeunload", (event) => isUnsaved() && !keepCopy() && event.preventDefault());
  drafts.watchActivity(catchUp);

  takeStrays();
  const untouched = edits;
  if (aside.length) save().then(() => !isUnsaved() && edits === untouched && drafts.showAfresh());
  // On a reload, this page may have been drawn just before the old one's last save arrived.
  catchUp(true);
});
