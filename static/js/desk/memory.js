// What this browser tab remembers of the page. A browser may refuse storage; all else still works.

const key = `desk ${document.querySelector(".desk").dataset.url}`;

export function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

export const memory = attempt(() => JSON.parse(sessionStorage.getItem(key))) ?? {};

export function remember(changes) {
  Object.assign(memory, changes);
  attempt(() => sessionStorage.setItem(key, JSON.stringify(memory)));
}
