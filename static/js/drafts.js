// What every page of a pair shares: reaching the server, and telling it that the grader is at work.

window.drafts = (() => {
  const TIMEOUT_MS = 15000;
  const REPORT_MS = 20000;
  const AWAY_MS = 120000;
  const UNHEARD_MS = 300000;

  // From the cookie, since signing in again in another tab outdates the one in the form.
  const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

  // With no connection, the status is 0.
  async function post(url, fields = {}) {
    const body = new URLSearchParams(fields);
    const response = await fetch(url, {
      method: "POST",
      headers: { "HX-Request": "true", "X-CSRFToken": csrfToken() },
      body,
      // This outlives a closing tab, but browsers allow it only for a small request.
      keepalive: `${body}`.length < 30000,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => null);
    return { status: response?.status ?? 0, answer: await response?.json().catch(() => null) };
  }

  // Reading and listening are work too. An idle page reports nothing.
  function watchActivity(report) {
    let heard = Date.now();
    let reported = heard;
    function due() {
      const since = Date.now() - reported;
      if (since < REPORT_MS) return;
      reported += since;
      report(since > AWAY_MS);
    }
    for (const sign of ["keydown", "pointerdown", "pointermove", "scroll", "focusin", "timeupdate"]) {
      document.addEventListener(sign, () => due((heard = Date.now())), { capture: true, passive: true });
    }
    setInterval(() => {
      // What happens inside a framed web page is not heard out here, so it is assumed for a while.
      const inFrame = document.hasFocus() && document.querySelector("iframe:hover, iframe:focus");
      const quiet = Date.now() - heard;
      if (inFrame ? quiet < UNHEARD_MS : heard > reported && quiet < AWAY_MS) due();
    }, REPORT_MS / 4);
  }

  // A file in a tab of its own is at <pair>/<label>/<number>/.
  const url = document.querySelector("[data-activity]")?.dataset.activity ?? location.pathname.match(/^(\/grade\/.+\/)\w+\/\d+\/$/)?.[1];
  if (url) watchActivity(() => post(`${url}activity/`));

  return { csrfToken, post, watchActivity };
})();
