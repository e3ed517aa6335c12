// Workloads by devices.

import { add, addCell, byId } from "./elements.js";

export function drawSummary(data, choice) {
  const table = byId("summary");
  table.replaceChildren();
  const heading = add(add(table, "thead"), "tr");
  add(heading, "th", "Workload");
  for (const index of choice.devices) add(heading, "th", data.devices[index].label);
  const body = add(table, "tbody");
  for (const { label, cells } of data.workloads) {
    if (!choice.hasWorkload(label) || !choice.devices.some((index) => cells[index])) continue;
    const row = add(body, "tr");
    add(row, "th", label).scope = "row";
    for (const index of choice.devices) {
      addCell(row, data.devices[index].label, cells[index] ?? ["not run"]);
    }
  }
}
