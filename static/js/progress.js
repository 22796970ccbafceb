// Keeps the Progress tab current. It edits the page in place, so focus and selections stay.
(() => {
  const EVERY_MS = 10_000;
  const live = document.getElementById("live");
  const polling = document.getElementById("polling");
  if (!live || !polling) return;
  const status = polling.querySelector("[role=status]");
  const wanted = polling.querySelector("input");
  let isWaiting = false;

  const keyOf = (node) => `${node.nodeName}#${node.id ?? ""}`;

  function copyAttributes(shown, fresh) {
    for (const name of shown.getAttributeNames()) {
      if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    }
  }

  // Rows are matched by id, so that a focused button never comes to act on another's row.
  function patchChildren(shown, fresh) {
    const keys = new Set([...fresh.childNodes].map(keyOf));
    let next = shown.firstChild;
    const dropNext = () => {
      const gone = next;
      next = next.nextSibling;
      gone.remove();
    };
    for (const node of [...fresh.childNodes]) {
      if (node.id && shown.querySelector(`:scope > #${node.id}`)) {
        while (next.id !== node.id) dropNext();
      }
      while (next && !keys.has(keyOf(next))) dropNext();
      if (!next || keyOf(next) !== keyOf(node)) {
        shown.insertBefore(node, next);
        continue;
      }
      if (node.nodeType === Node.ELEMENT_NODE) {
        copyAttributes(next, node);
        patchChildren(next, node);
      } else if (next.nodeValue !== node.nodeValue) {
        next.nodeValue = node.nodeValue;
      }
      next = next.nextSibling;
    }
    while (next) dropNext();
  }

  async function update() {
    if (isWaiting || document.hidden || !wanted.checked) return;
    isWaiting = true;
    let trouble = "";
    try {
      const response = await fetch(live.dataset.url, { signal: AbortSignal.timeout(60_000) });
      if (response.redirected) {
        trouble = "Not updating: you are signed out. Reload the page.";
      } else if (response.ok) {
        const fresh = document.createElement("template");
        fresh.innerHTML = await response.text();
        patchChildren(live, fresh.content);
      } else if (response.status === 503) {
        trouble = "Not updating: the server is in trouble. This page will catch up when it is mended.";
      } else {
        trouble = "Not updating: the server refused. Reload the page.";
      }
    } catch {
      trouble = "Not updating: the server cannot be reached.";
    }
    if (status.textContent !== trouble) status.textContent = trouble;
    isWaiting = false;
  }

  polling.hidden = false;
  setInterval(update, EVERY_MS);
  wanted.addEventListener("change", update);
  document.addEventListener("visibilitychange", update);
})();
