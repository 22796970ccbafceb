// Saves the reply to the reviewers as it is typed.
(() => {
  const PAUSE_MS = 700;
  const RETRY_MS = 4000;
  const reply = document.getElementById("reply");
  if (!reply) return;
  const status = reply.form.querySelector(".review-status");
  let [saved, timer, isLeaving] = [reply.value];

  async function save() {
    const text = reply.value;
    const body = new URLSearchParams({ ...Object.fromEntries(new FormData(reply.form)), then: "stay" });
    const options = { method: "POST", body, headers: { "HX-Request": "true" }, redirect: "manual" };
    const isSaved = (await fetch(location.pathname, options).catch(() => {}))?.status === 204;
    if (isSaved) saved = text;
    status.textContent = isSaved ? "Saved." : "Not saved yet. Keep this page open.";
    status.classList.toggle("trouble", !isSaved);
    timer = reply.value === saved ? undefined : setTimeout(save, isSaved ? PAUSE_MS : RETRY_MS);
  }

  reply.addEventListener("input", () => {
    if (!status.matches(".trouble")) status.textContent = "Saving…";
    timer ??= setTimeout(save, PAUSE_MS);
  });
  reply.form.addEventListener("submit", () => (isLeaving = true));
  addEventListener("beforeunload", (event) => {
    if (reply.value !== saved && !isLeaving) event.preventDefault();
  });
})();
