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
