// Choosing a note's place: by selected words, by a click or tap, or by moving a sight with the keys.
(() => {
  const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const FILE = ".pane [data-file]";
  // These go on working, so that the grader can reach the place.
  const CONTROLS = "a, button, input:not([type=range]), select, summary, audio, .pages-bar, .workbook-bar";
  const banner = notes.root.querySelector(".pinning");
  const sight = Object.assign(document.createElement("div"), { className: "pinning-sight", hidden: true });
  const within = (value, low, high) => Math.min(Math.max(value, low), high);
  let aim, cameFrom;
  const main = notes.root.closest("main");
  main.append(banner, sight);

  function placeAt(file, point) {
    const place = places.where(file, point);
    return place && { label: file.closest(".pane").dataset.label, file: file.dataset.file, ...place };
  }

  function pin(place) {
    stop();
    notes.add(place);
  }

  function selected(pane) {
    const selection = getSelection();
    const quote = String(selection).trim().replace(/\s+/g, " ").replace(/^(.{199})..+/u, "$1…");
    if (!quote) return;
    const range = selection.getRangeAt(0);
    const target = range.startContainer.closest ? range.startContainer : range.startContainer.parentElement;
    const [file, box] = [target.closest(FILE), range.getClientRects()[0]];
    if (file && box && (!pane || pane.contains(file))) return { ...placeAt(file, { target, x: box.left, y: box.top + 2 }), quote };
  }

  function start(button) {
    const pane = button.closest(".pane") ?? document.activeElement.closest(".pane");
    const inUse = pane ?? desk.paneInUse();
    const file = inUse.querySelector("[data-file]:focus") ?? [...inUse.querySelectorAll("[data-file]:not([hidden])")].at(-1);
    const place = selected(button.closest(".pane")) ?? (pane && file && placeAt(file));
    if (place) return pin(place);
    cameFrom = document.activeElement;
    banner.hidden = false;
    main.classList.add("is-pinning");
    const scroller = file?.querySelector('[tabindex="0"]') ?? file;
    scroller?.focus({ preventScroll: true });
    aimAt(scroller);
  }

  function stop() {
    banner.hidden = sight.hidden = true;
    main.classList.remove("is-pinning");
    aim = null;
  }

  function cancel() {
    stop();
    cameFrom.focus();
  }

  function aimAt(area) {
    aim = area?.closest(FILE) && !area.closest(CONTROLS) && { area, x: 0, y: 0 };
    sight.hidden = true;
    if (!aim) return;
    const { left, top, width, height } = area.getBoundingClientRect();
    move(left + width / 3, top + Math.min(height / 3, 100));
  }

  // At an edge the sight stays, and the file scrolls under it.
  function move(across, down) {
    const { left, top, right, bottom } = aim.area.getBoundingClientRect();
    const [x, y] = [within(aim.x + across, left + 10, right - 24), within(aim.y + down, top + 10, bottom - 24)];
    aim.area.scrollBy(aim.x + across - x, aim.y + down - y);
    Object.assign(aim, { x, y });
    sight.hidden = !aim.area.matches(":focus-visible");
    sight.style.translate = `${x}px ${y}px`;
    banner.querySelector("span").textContent = notes.describe(aimed());
  }

  const aimed = () => placeAt(aim.area.closest(FILE), { ...aim, target: document.elementFromPoint(aim.x, aim.y) ?? aim.area });

  // Captured, to come before the viewers and the page's shortcuts.
  const whilePinning = (type, handle) => addEventListener(type, (event) => banner.hidden || handle(event), true);

  whilePinning("click", (event) => {
    const { target, clientX: x, clientY: y } = event;
    const file = target.closest(FILE);
    if (target.closest(".pinning button")) cancel();
    if (!file || target.closest(CONTROLS)) return;
    event.preventDefault();
    pin(selected(file) ?? placeAt(file, { target, x, y }));
  });

  whilePinning("keydown", (event) => {
    const { key, target } = event;
    if (key === "Escape") cancel();
    else if (aim?.area !== target) return;
    else if (key === "Enter") pin(aimed());
    else if (key in STEPS && !target.closest(".media")) move(...STEPS[key].map((step) => step * (event.shiftKey ? 100 : 20)));
    else return;
    event.preventDefault();
    event.stopPropagation();
  });

  document.addEventListener("focusin", ({ target }) => {
    if (target.matches("textarea")) stop();
    else if (!banner.hidden) aimAt(target);
  });
  // Pressing a button must not undo the selection that it is to quote.
  document.addEventListener("mousedown", (event) => event.target.closest("[data-pin]") && !getSelection().isCollapsed && event.preventDefault());
  document.addEventListener("click", ({ target }) => target.closest("[data-pin]") && start(target));
})();
