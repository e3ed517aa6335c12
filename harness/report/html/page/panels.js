// The charts and tuning tables, which the program has drawn already.

import { changeView, readView } from "./address.js";
import { add, byId } from "./elements.js";

const mostPanels = 150;

function addPanels(section, panels, choice) {
  const grid = add(section, "div", "", "panels");
  for (const panel of panels) add(grid, "figure").innerHTML = panel.html;
  for (const series of grid.querySelectorAll("[data-api]")) {
    series.classList.toggle("faded", !choice.hasApi(series.dataset.api));
  }
}

function addFormulas(section, device) {
  const details = add(section, "details");
  details.innerHTML = device.formulas;
  details.prepend(add(details, "summary", `${device.peak} Formulas and sources`));
  details.open = readView().getAll("open").includes(device.label);
  details.ontoggle = () => {
    const open = new Set(readView().getAll("open"));
    open[details.open ? "add" : "delete"](device.label);
    changeView({ open: [...open] }, { isStep: false });
  };
}

export function drawPanels(data, choice) {
  const root = byId("panels");
  root.replaceChildren();
  const panelsOf = (device) =>
    data.panels.filter(
      (panel) =>
        panel.device === device &&
        choice.hasWorkload(panel.workload) &&
        (!panel.api || choice.hasApi(panel.api)),
    );
  let drawn = 0;
  for (const [place, index] of choice.devices.entries()) {
    const panels = panelsOf(index);
    if (panels.length === 0) continue;
    if (drawn > 0 && drawn + panels.length > mostPanels) {
      add(root, "p", `Charts end after ${place} of the devices; the filters reach the rest.`);
      break;
    }
    drawn += panels.length;
    const section = add(root, "section");
    add(section, "h2", data.devices[index].label);
    add(section, "p", data.devices[index].about);
    addFormulas(section, data.devices[index]);
    addPanels(section, panels, choice);
  }
  if (choice.devices.length > 1 && panelsOf(null).length > 0) {
    const section = add(root, "section");
    add(section, "h2", "Device against device");
    addPanels(section, panelsOf(null), choice);
  }
}
