// The cross-vendor table: workloads by devices, grouped by what they measure.

import { addLink } from "./address.js";
import { add, addCell, byId } from "./elements.js";

function addWorkload(body, data, choice, index) {
  const row = add(body, "tr");
  const heading = add(row, "th");
  heading.scope = "row";
  addLink(heading, "workload", data.workloads[index].label);
  add(heading, "small", data.workloads[index].about);
  for (const device of choice.devices) {
    const cell = choice.summary.cells[index][device];
    const element = addCell(row, data.devices[device].label, cell?.lines ?? ["not run"]);
    element.classList.toggle("fault", Boolean(cell?.fault));
  }
}

export function drawSummary(data, choice) {
  const table = byId("summary");
  table.replaceChildren();
  const heading = add(add(table, "thead"), "tr");
  add(heading, "th", "Workload");
  for (const index of choice.devices)
    addLink(add(heading, "th"), "device", data.devices[index].label);
  for (const topic of data.topics) {
    const own = choice.workloads.filter((index) => data.workloads[index].topic === topic);
    if (own.length === 0) continue;
    const body = add(table, "tbody");
    const title = add(add(body, "tr", "", "topic"), "th", topic);
    title.scope = "rowgroup";
    title.colSpan = choice.devices.length + 1;
    for (const index of own) addWorkload(body, data, choice, index);
  }
}

/** As HTML for an editor, and as tab-separated text. Another page has none of our styles or links. */
export async function copySummary() {
  const table = byId("summary").cloneNode(true);
  for (const link of table.querySelectorAll("a")) link.replaceWith(link.textContent);
  const textOf = (cell) =>
    [...cell.childNodes]
      .map((node) => node.textContent.replace(/\s+/g, " ").trim())
      .filter(Boolean)
      .join("; ")
      // A spreadsheet would take these as the start of a formula or of a quoted field.
      .replace(/^[=+\-@"]/, "'$&");
  const text = [...table.rows].map((row) => [...row.cells].map(textOf).join("\t")).join("\n");
  for (const line of table.querySelectorAll("small")) line.before(document.createElement("br"));
  for (const cell of table.querySelectorAll("th, td")) {
    if (/^\s*[=+\-@]/.test(cell.textContent)) cell.prepend("'");
  }
  await navigator.clipboard.write([
    new ClipboardItem({ "text/html": table.outerHTML, "text/plain": text }),
  ]);
}
