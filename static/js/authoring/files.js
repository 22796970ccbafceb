// Files are sent as soon as they are chosen, so that nobody chooses one and leaves without it.
(() => {
  const form = document.querySelector("form[data-uploads]");
  const send = form.querySelector("[data-sends-files]");
  send.hidden = true;
  form.addEventListener("change", () => {
    // Shown from now on, for a second try, or for files that were chosen while others were sent.
    send.hidden = false;
    form.requestSubmit(send);
  });
})();
