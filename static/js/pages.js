// The page number and zoom of page viewers. They come and go, so the document does the listening.
(() => {
  const ZOOMS = [0.5, 0.75, 1, 1.25, 1.5, 2, 3, 4];
  const KEY_STEPS = { "+": 1, "=": 1, "-": -1, 0: 0 };

  function pageAt(scroller, y) {
    const pages = scroller.children;
    let [low, high] = [0, pages.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (pages[middle].offsetTop <= y) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  function showPageNumber(scroller) {
    const box = scroller.parentElement.querySelector("[data-page-number]");
    // After a jump, the box keeps the page that was asked for.
    if (!box || scroller.scrollTop === Number(box.dataset.jumpedTo)) return;
    delete box.dataset.jumpedTo;
    // The line that counts slides from the top of the view to its bottom, so every page gets a turn.
    const travel = scroller.scrollHeight - scroller.clientHeight;
    const progress = travel > 0 ? scroller.scrollTop / travel : 0;
    box.value = pageAt(scroller, scroller.scrollTop + scroller.clientHeight * progress) + 1;
  }

  function jump(box) {
    const scroller = box.closest(".pages").querySelector(".pages-scroll");
    const wanted = Number.parseInt(box.value, 10);
    delete box.dataset.jumpedTo;
    if (Number.isNaN(wanted)) return showPageNumber(scroller);
    box.value = Math.min(Math.max(wanted, 1), scroller.children.length);
    scroller.scrollTop = scroller.children[box.value - 1].offsetTop - scroller.children[0].offsetTop;
    box.dataset.jumpedTo = scroller.scrollTop;
  }

  function zoom(viewer, step) {
    const scroller = viewer.querySelector(".pages-scroll");
    const level = step ? ZOOMS[ZOOMS.indexOf(Number(viewer.dataset.zoom)) + step] : 1;
    if (!level) return;

    const page = scroller.children[pageAt(scroller, scroller.scrollTop)];
    const down = (scroller.scrollTop - page.offsetTop) / page.offsetHeight;
    const across = (scroller.scrollLeft + scroller.clientWidth / 2) / scroller.scrollWidth;
    viewer.dataset.zoom = level;
    viewer.style.setProperty("--zoom", level);
    scroller.scrollTop = page.offsetTop + (down < 0 ? -page.offsetTop : down * page.offsetHeight);
    scroller.scrollLeft = across * scroller.scrollWidth - scroller.clientWidth / 2;

    viewer.querySelector('[data-zoom-step="0"]').textContent = level === 1 ? "Fit" : `${level * 100}%`;
    showPageNumber(scroller);
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest(".pages [data-zoom-step]");
    if (button) zoom(button.closest(".pages"), Number(button.dataset.zoomStep));
  });

  document.addEventListener("keydown", (event) => {
    const viewer = event.target.closest?.(".preview.pages");
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (event.key === "Enter" && event.target.matches("[data-page-number]")) {
      event.preventDefault();
      jump(event.target);
      event.target.select();
    } else if (viewer && !isShortcut && event.key in KEY_STEPS && !event.target.matches("input")) {
      event.preventDefault();
      zoom(viewer, KEY_STEPS[event.key]);
    }
  });

  document.addEventListener("change", (event) => {
    if (event.target.matches("[data-page-number]")) jump(event.target);
  });

  document.addEventListener("focusin", (event) => {
    if (event.target.matches("[data-page-number]")) event.target.select();
  });

  // Scroll events do not bubble, but they can be captured.
  document.addEventListener(
    "scroll",
    (event) => {
      if (event.target.matches?.(".pages-scroll")) showPageNumber(event.target);
    },
    { capture: true, passive: true },
  );
})();
