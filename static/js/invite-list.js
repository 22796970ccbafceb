// A typed list outlives a search, a reload or an expired sign-in, until it is invited.

{
  const list = document.querySelector(".invite-many textarea");
  const key = `invite-list:${location.pathname}`;
  try {
    if (document.querySelector("#sent-link, #sent-links")) sessionStorage.removeItem(key);
    if (list) {
      list.value ||= sessionStorage.getItem(key) ?? "";
      list.addEventListener("input", () => sessionStorage.setItem(key, list.value));
    }
  } catch {
    // Storage is switched off. The server still gives a refused list back.
  }
}
