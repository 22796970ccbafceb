// Sends a form in the background, to show its progress. After a refusal, a lost connection or the
// end of a session, what was typed and chosen is still there, which a new page cannot offer.
(() => {
  const form = document.querySelector("form[data-uploads]");
  if (!form) return;
  let request = null;

  function sizeOf(bytes) {
    const power = Math.max(1, Math.min(3, Math.floor(Math.log2(bytes || 1) / 10)));
    return `${(bytes / 1024 ** power).toFixed(1)} ${["KB", "MB", "GB"][power - 1]}`;
  }

  // A clone keeps a second copy of every large file in .git.
  function isWanted(file) {
    return !file.webkitRelativePath.split("/").includes(".git");
  }

  function gather() {
    const data = new FormData(form);
    const files = [];
    for (const input of form.querySelectorAll("input[type=file]")) {
      data.delete(input.name);
      for (const file of [...input.files].filter(isWanted)) {
        data.append(input.name, file, file.webkitRelativePath || file.name);
        files.push(file);
      }
    }
    return { data, files };
  }

  function overLimit(files) {
    const { mostBytes, mostFiles, ifTooLarge = "Import it with “blindgrade import”." } = form.dataset;
    const bytes = files.reduce((sum, file) => sum + file.size, 0);
    if (bytes > mostBytes) {
      return `That is ${sizeOf(bytes)}, and an upload can have at most ${sizeOf(mostBytes)}. ${ifTooLarge}`;
    }
    if (files.length > mostFiles) {
      return `That is ${files.length} files, and an upload can have at most ${mostFiles}. Zip them first.`;
    }
    return "";
  }

  function bringIntoView(notice) {
    notice.tabIndex = -1;
    notice.focus();
  }

  function refuse(words) {
    for (const old of form.querySelectorAll(".notice.error")) old.remove();
    const notice = Object.assign(document.createElement("p"), {
      className: "notice error",
      role: "alert",
      textContent: words,
    });
    form.prepend(notice);
    bringIntoView(notice);
  }

  function showAnswer(answer) {
    const fresh = answer.querySelector("form[data-uploads]");
    const message = answer.querySelector("main > .notice.error");
    if (message) return refuse(message.textContent);
    if (!fresh) return refuse("The answer was not from Blindgrade. Check your connection, and try again.");
    for (const input of form.querySelectorAll("input[type=file]")) {
      fresh.querySelector(`#${input.id}`).replaceWith(input);
    }
    for (const note of fresh.querySelectorAll("[data-files-lost]")) note.remove();
    form.replaceChildren(...fresh.childNodes);
    const fault = form.querySelector(".notice.error, .field-error, .notice.success");
    if (fault) bringIntoView(fault);
  }

  function finish(sent) {
    const next = sent.getResponseHeader("HX-Redirect");
    if (next) {
      location.assign(next);
    } else if (sent.status === 413) {
      refuse(`A proxy in front of Blindgrade refused an upload this large. ${form.dataset.ifTooLarge ?? "Raise its limit, or import by command."}`);
    } else if (sent.status === 401 || sent.status === 403) {
      refuse("You are signed out. Sign in from another tab, and send this again.");
    } else if (sent.status === 200 && sent.response) {
      showAnswer(sent.response);
    } else {
      refuse(`The server could not take that (error ${sent.status}). Try again.`);
    }
  }

  function send(data, hasFiles) {
    const line = form.querySelector(".sending");
    const [bar, words, stop] = line.children;
    const submit = form.querySelector("button.primary");
    const setBusy = (isBusy) => {
      [line.hidden, submit.disabled] = [!(isBusy && hasFiles), isBusy];
      if (!isBusy) request = null;
    };
    const sent = (request = new XMLHttpRequest());
    sent.upload.onprogress = ({ loaded, total }) => {
      Object.assign(bar, { max: total, value: loaded });
      words.textContent = `${sizeOf(loaded)} of ${sizeOf(total)} sent`;
    };
    sent.upload.onload = () => {
      bar.removeAttribute("value");
      words.textContent = form.dataset.whenSent ?? "Storing…";
      stop.hidden = true;
    };
    sent.onabort = () => setBusy(false);
    sent.onerror = () => {
      setBusy(false);
      const advice = " The server may also be short of room. If a file has changed since you chose it, choose it again.";
      refuse(`Sending broke off. Check your connection, and send it again.${hasFiles ? advice : ""}`);
    };
    sent.onload = () => {
      setBusy(false);
      finish(sent);
    };
    stop.onclick = () => sent.abort();
    stop.hidden = false;
    words.textContent = "";
    setBusy(true);
    sent.open("POST", form.action);
    sent.setRequestHeader("HX-Request", "true"); // so that it is told where to go, not redirected
    sent.responseType = "document";
    sent.send(data);
  }

  form.addEventListener("submit", (event) => {
    const { data, files } = gather();
    event.preventDefault();
    if (request) return;
    const refusal = overLimit(files);
    if (refusal) return refuse(refusal);
    // Signing in again, in another tab, changes the token.
    const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/);
    if (token) data.set("csrfmiddlewaretoken", token[1]);
    send(data, files.length > 0);
  });

  // Only one source can be sent, and a browser offers no way to take back a choice of files.
  form.addEventListener("input", ({ target }) => {
    const sources = [...form.querySelectorAll("[name=file], [name=folder], [name=address]")];
    if (!sources.includes(target) || !target.value) return;
    for (const other of sources) if (other !== target) other.value = "";
  });

  addEventListener("beforeunload", (event) => {
    if (request) event.preventDefault();
  });
})();
