// Files are sent as soon as they are chosen, so that nobody chooses one and leaves without it.
(() => {
  const form = document.querySelector("form[data-uploads]");
  const send = form.querySelector("[data-sends-files]");
  send.hidden = true;
  form.addEventListener("change", () => {
    send.hidden = false; // for a second try
    form.requestSubmit(send);
  });

  // The page is loaded afresh when an upload ends, which would drop a choice made meanwhile.
  const sending = form.querySelector(".sending");
  new MutationObserver(() => {
    for (const input of form.querySelectorAll("[type=file]")) input.disabled = !sending.hidden;
  }).observe(sending, { attributeFilter: ["hidden"] });
})();
