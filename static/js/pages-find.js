// Finding words in one viewer: on its pages, across line ends, and in its notes and comments.
(() => {
  const MOST_MATCHES = 2000;
  const searches = new WeakMap();

  // Case, accents, spaces, hyphens and kinds of quotation mark do not count.
  const fold = (letter) =>
    letter.normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Pd}\s\u00ad]/gu, "").replace(/[‘’]/, "'").replace(/[“”]/, '"');
  const folds = new Map();
  const folded = (letter) => folds.get(letter) ?? folds.set(letter, fold(letter)).get(letter);
  const foldAll = (text) => Array.from(text, folded).join("");

  function readPage(page) {
    const nodes = [...page.querySelectorAll(".pages-words text, .pages-remark-text")].map((line) => line.firstChild).filter(Boolean);
    let text = "";
    const starts = nodes.map((node) => {
      const start = text.length;
      text += foldAll(node.data);
      return start;
    });
    return { page, nodes, starts, text };
  }

  // The pieces of the page's own text that a span of its folded text came from.
  function rangesOf({ nodes, starts, text }, from, to) {
    const ranges = [];
    nodes.forEach((node, index) => {
      let at = starts[index];
      if (at >= to || (starts[index + 1] ?? text.length) <= from) return;
      const range = new Range();
      let offset = 0;
      range.setStart(node, 0);
      for (const letter of node.data) {
        if (at >= to) break;
        if (at <= from) range.setStart(node, offset);
        at += folded(letter).length;
        offset += letter.length;
      }
      range.setEnd(node, offset);
      ranges.push(range);
    });
    return ranges;
  }

  // A range's own rectangles ignore how SVG stretches a line.
  function boxesOf(range) {
    const line = range.startContainer.parentElement;
    if (!line.getExtentOfChar) return [...range.getClientRects()];
    const last = Math.min(range.endOffset, line.getNumberOfChars()) - 1;
    if (last < range.startOffset) return [];
    const corners = [range.startOffset, last].flatMap((index) => {
      const { x, y, width, height } = line.getExtentOfChar(index);
      return [new DOMPoint(x, y), new DOMPoint(x + width, y + height)].map((corner) => corner.matrixTransform(line.getScreenCTM()));
    });
    return [new DOMQuad(...corners).getBounds()];
  }

  function mark(match, isCurrent) {
    return rangesOf(match.on, match.from, match.to).flatMap((range) => {
      const holder = range.startContainer.parentElement.closest(".pages-paper, .pages-remarks");
      const frame = holder.getBoundingClientRect();
      return boxesOf(range).map((box) => {
        const element = document.createElement("span");
        element.className = isCurrent ? "pages-match current" : "pages-match";
        // In percent, so that it follows the zoom.
        element.style.left = `${((box.left - frame.left) / frame.width) * 100}%`;
        element.style.top = `${((box.top - frame.top) / frame.height) * 100}%`;
        element.style.width = `${(box.width / frame.width) * 100}%`;
        element.style.height = `${(box.height / frame.height) * 100}%`;
        return holder.appendChild(element);
      });
    });
  }

  function show(viewer, step) {
    const search = searches.get(viewer);
    if (!search) return;
    const { matches } = search;
    viewer.querySelectorAll(".pages-match").forEach((element) => element.remove());
    search.current = (search.current + step + matches.length) % matches.length;
    const more = matches.length === MOST_MATCHES ? "+" : "";
    viewer.querySelector("[data-found]").textContent = matches.length ? `${search.current + 1} of ${matches.length}${more}` : "Not found";
    const current = matches[search.current];
    if (!current) return;

    matches.filter((match) => match.on === current.on && match !== current).forEach((match) => mark(match, false));
    const box = mark(current, true)[0]?.getBoundingClientRect();
    const scroller = viewer.querySelector(".pages-scroll");
    const view = scroller.getBoundingClientRect();
    if (!box) return;
    if (box.top < view.top || box.bottom > view.bottom) scroller.scrollTop += box.top - view.top - view.height / 3;
    if (box.left < view.left || box.right > view.right) scroller.scrollLeft += box.left - view.left - view.width / 3;
  }

  function find(viewer, words) {
    const scroller = viewer.querySelector(".pages-scroll");
    const pages = searches.get(viewer)?.pages ?? [...scroller.children].map(readPage);
    const wanted = foldAll(words);
    const matches = [];
    for (const on of wanted ? pages : []) {
      let from = on.text.indexOf(wanted);
      for (; from >= 0 && matches.length < MOST_MATCHES; from = on.text.indexOf(wanted, from + wanted.length)) {
        matches.push({ on, from, to: from + wanted.length });
      }
    }
    const ahead = matches.findIndex(({ on }) => on.page.offsetTop + on.page.offsetHeight > scroller.scrollTop);
    searches.set(viewer, { pages, matches, current: Math.max(ahead, 0) });
    show(viewer, 0);
  }

  document.addEventListener("input", (event) => {
    if (event.target.matches(".pages-find input")) find(event.target.closest(".pages"), event.target.value);
  });

  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches(".pages-find input")) return;
    event.preventDefault();
    show(event.target.closest(".pages"), event.shiftKey ? -1 : 1);
  });

  document.addEventListener("click", (event) => {
    const button = event.target.closest(".pages [data-find-step]");
    if (button) show(button.closest(".pages"), Number(button.dataset.findStep));
  });
})();
