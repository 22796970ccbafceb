// Small behaviours that pages ask for with data attributes.

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
  } else if ("showsProgress" in form.dataset) {
    form.querySelector(".busy").hidden = false;
  }
});

addEventListener("pageshow", () => {
  for (const busy of document.querySelectorAll(".busy")) busy.hidden = true;
});

document.addEventListener("click", async (event) => {
  const control = event.target.closest("[data-copy], [data-opens], [data-closes-tab]");
  if (!control) return;
  if (control.dataset.opens) {
    document.getElementById(control.dataset.opens).showModal();
  } else if (control.dataset.copy) {
    const field = document.getElementById(control.dataset.copy);
    field.select();
    // The clipboard API exists only over HTTPS and on this computer.
    await (navigator.clipboard?.writeText(field.value) ?? document.execCommand("copy"));
    control.textContent = "Copied";
  } else {
    // The pair is still open in the tab that this one came from. If closing is refused, the link works.
    window.close();
  }
});

function outageIn(xhr) {
  const isOurs = xhr?.status === 503 && xhr.getResponseHeader("Content-Type") === "application/json";
  return isOurs ? `${JSON.parse(xhr.responseText).error} Try again in a minute.` : null;
}

// Without this, a part of the page that fails to load would just seem slow.
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, ({ detail: { xhr } }) => {
    if (document.querySelector(".toast")) return;
    const toast = Object.assign(document.createElement("p"), {
      className: "notice error toast",
      role: "alert",
      textContent: `That could not be loaded. ${outageIn(xhr) ?? "Check your connection, and try again."}`,
    });
    document.body.append(toast);
    setTimeout(() => toast.remove(), 6000);
  });
}

// A page of a deliverable that fails to load would look like a gap in the work, and be graded so.
{
  const RETRY_MS = 4000;
  const missing = new Set();
  const notice = Object.assign(document.createElement("p"), {
    className: "notice error toast",
    role: "alert",
    textContent: "Some pictures could not be loaded. That is not a fault in the work. They will appear as soon as they can.",
  });
  const isPart = (node) => node instanceof HTMLImageElement && /\/parts\/\d+\/$/.test(node.src);
  let timer;

  // One request stands for all, so that a long document does not besiege a server in trouble.
  async function isOutage(image) {
    const options = { headers: { Range: "bytes=0-0" }, cache: "no-store" };
    const response = await fetch(image.src, options).catch(() => null);
    return !response || response.status > 500;
  }

  const tried = new WeakMap();
  async function tryAgain() {
    for (const image of missing) if (!image.isConnected) missing.delete(image);
    const [first] = missing;
    if (first && (await isOutage(first))) {
      if (!notice.isConnected) document.body.append(notice);
      timer = setTimeout(tryAgain, RETRY_MS);
      return;
    }
    timer = undefined;
    notice.remove();
    for (const image of missing) {
      tried.set(image, (tried.get(image) ?? 0) + 1);
      image.setAttribute("src", image.getAttribute("src"));
    }
    missing.clear();
  }

  // One that keeps failing though the server answers is left alone.
  function lost(node) {
    if (!isPart(node) || tried.get(node) >= 3) return;
    missing.add(node);
    timer ??= setTimeout(tryAgain);
  }

  document.addEventListener("error", ({ target }) => lost(target), true);
  for (const image of document.images) if (image.complete && image.currentSrc && !image.naturalWidth) lost(image);
}
