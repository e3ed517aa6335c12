// Users' text reaches the page through textContent, or in markup that the program has escaped.

export const byId = (id) => document.getElementById(id);

export function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

/** The first line is the cell's value, and the rest explain it. */
export function addCell(row, label, [first, ...rest]) {
  const cell = add(row, "td", first);
  cell.dataset.label = label;
  for (const line of rest) add(cell, "small", line);
  return cell;
}
