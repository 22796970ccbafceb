// Shows the questions that apply and what is left to answer. Submit goes to the first thing missing.

document.addEventListener("DOMContentLoaded", () => {
  const form = document.getElementById("verdict");
  const all = (selector) => [...document.querySelectorAll(selector)];
  const note = Object.assign(document.createElement("p"), { className: "still-missing", role: "alert" });

  function weaker() {
    const ranks = all(".ranking select").filter((rank) => rank.value);
    const best = Math.min(...ranks.map((rank) => rank.value));
    return { A: ["B"], B: ["A"] }[form.elements.verdict?.value] ?? ranks.filter((rank) => rank.value > best).map((rank) => rank.name.at(-1));
  }

  function badge(name, left) {
    for (const one of all(`[data-badge-for=${name}]`)) one.innerHTML = left > 0 ? `${left}<span class="unseen"> left</span>` : "";
  }

  function update() {
    const labels = weaker();
    for (const question of all(".question")) {
      const { about, reminder } = question.dataset;
      question.hidden = about && !labels.includes(about);
      question.dataset.missing = question.hidden || question.querySelector(":checked") ? "" : reminder;
    }
    for (const hint of all("[data-until-weaker]")) hint.hidden = labels.length;
    badge("questions", all(".question").filter((one) => one.dataset.missing).length);
    badge("rubric", all(".rubric")[0]?.dataset.left);
    note.remove();
  }

  function stopIfMissing(event) {
    if (event.target !== form || event.submitter?.formNoValidate) return;
    const element = [".ranking", ".rubric", ".question"].flatMap(all).find((one) => one.dataset.missing);
    if (!element) return;
    event.preventDefault();
    event.stopPropagation();
    document.dispatchEvent(new CustomEvent("desk:reveal", { detail: { element } }));
    note.textContent = `Not submitted. ${element.dataset.missing}`;
    element.firstElementChild.after(note);
    element.scrollIntoView({ block: "nearest" });
    if (element.matches(".question")) element.elements[0].focus();
    else element.dispatchEvent(new Event("answers:seek"));
  }

  document.addEventListener("submit", stopIfMissing, true);
  document.addEventListener("input", update);
  document.addEventListener("sheet:restored", update);
  update();
});
