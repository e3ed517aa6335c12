// The table of all cases. A cell is its lines of text and the key that it is sorted by.

import { add, addCell, byId } from "./elements.js";

export const casesAtATime = 500;
export const sortButtons = [...byId("results").querySelectorAll("th button")];

/** Cells with a key come first, then other text, and then blanks, whichever the direction. */
const tierOf = ([lines, key]) => (key !== null ? 0 : lines.length > 0 ? 1 : 2);

/** Units stay together. */
function order(oneCell, otherCell, sign) {
  const [one, other] = [oneCell[1], otherCell[1]];
  if (one === null || other === null) return tierOf(oneCell) - tierOf(otherCell);
  if (!Array.isArray(one)) return sign * (one - other);
  return one[0].localeCompare(other[0], "en") || sign * (one[1] - other[1]);
}

export function drawCases(data, choice, view) {
  const devices = new Set(choice.devices);
  const cases = data.cases.filter(
    (each) =>
      devices.has(each.device) && choice.hasApi(each.api) && choice.hasWorkload(each.workload),
  );
  const column = sortButtons.findIndex((button) => button.name === view.get("sort"));
  const sign = view.has("descending") ? -1 : 1;
  // The cases come in order of size, which the sort keeps among equals.
  if (column >= 0 && sign < 0) cases.reverse();
  if (column >= 0) cases.sort((a, b) => order(a.cells[column], b.cells[column], sign));
  for (const [index, button] of sortButtons.entries()) {
    const direction = sign > 0 ? "ascending" : "descending";
    button.parentNode.ariaSort = index === column ? direction : null;
  }

  const shown = cases.slice(0, Number(view.get("rows")) || casesAtATime);
  byId("more").hidden = shown.length === cases.length;
  const total = `${cases.length.toLocaleString("en")} ${cases.length === 1 ? "case" : "cases"}`;
  const part = byId("more").hidden
    ? ""
    : `, of which ${shown.length.toLocaleString("en")} are shown`;
  byId("count").textContent = `${total}${part}. A heading sorts by its column.`;
  const body = byId("results").tBodies[0];
  body.replaceChildren();
  for (const each of shown) {
    const row = add(body, "tr", "", each.fault ? "fault" : "");
    for (const [index, [lines]] of each.cells.entries())
      addCell(row, sortButtons[index].textContent, lines);
  }
}
