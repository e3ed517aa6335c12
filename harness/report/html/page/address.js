// The address holds the whole view, so that it can be reloaded, copied and gone back to.

export const readView = () => new URLSearchParams(location.hash.slice(1));

/** An empty value removes its key. Only a step is a place to go back to. */
export function changeView(changes, { isStep }) {
  const view = readView();
  for (const [key, value] of Object.entries(changes)) {
    view.delete(key);
    for (const each of [value].flat().filter(Boolean)) view.append(key, each);
  }
  history[isStep ? "pushState" : "replaceState"](null, "", `#${view}`);
}
