// The address holds the whole view, so that it can be reloaded, copied and gone back to.

export const readView = () => new URLSearchParams(location.hash.slice(1));

/** The address of the present view with some changes. An empty value removes its key. */
export function addressWith(changes, view = readView()) {
  for (const [key, value] of Object.entries(changes)) {
    view.delete(key);
    for (const each of [value].flat().filter(Boolean)) view.append(key, each);
  }
  return `#${view}`;
}

/** Only a step is a place to go back to. */
export function changeView(changes, { isStep }) {
  history[isStep ? "pushState" : "replaceState"](null, "", addressWith(changes));
}

/** A link to one device or workload. Its address is the same whatever else is chosen. */
export function addLink(parent, filter, label) {
  const link = parent.appendChild(document.createElement("a"));
  link.textContent = label;
  link.href = addressWith({ [filter]: label }, new URLSearchParams());
  link.dataset.filter = filter;
}

/** Draws a fold's contents when it first opens. The address lists the open folds by `name`. */
export function bindFold(details, name, isOpen, draw) {
  let isDrawn = false;
  const show = (open) => {
    if (open && !isDrawn) draw();
    isDrawn ||= open;
  };
  details.open = isOpen;
  show(isOpen);
  details.ontoggle = () => show(details.open);
  details.querySelector("summary").onclick = () => {
    const open = new Set(readView().getAll("open"));
    open[details.open ? "delete" : "add"](name);
    changeView({ open: [...open] }, { isStep: false });
    show(!details.open);
  };
}
