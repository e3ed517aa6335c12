// The charts and tuning tables, which the program has drawn already. They lie in a fold for each
// device and each workload, which is open if the filters leave no other.

import { bindFold, readView } from "./address.js";
import { add, byId } from "./elements.js";

function addPanels(parent, panels, choice) {
  const grid = add(parent, "div", "", "panels");
  for (const panel of panels) {
    if (!panel.api || choice.hasApi(panel.api)) add(grid, "figure").innerHTML = panel.html;
  }
  for (const series of grid.querySelectorAll("[data-api]")) {
    series.classList.toggle("faded", !choice.hasApi(series.dataset.api));
  }
}

/** Returns a function that adds a fold, which `draw` fills when it opens. */
function foldsIn(id, isAlone) {
  const open = new Set(readView().getAll("open"));
  byId(id).replaceChildren();
  return (label, remark, draw) => {
    const details = add(byId(id), "details");
    add(add(details, "summary", label), "span", remark && ` ${remark}`);
    const name = `${id}:${label}`;
    bindFold(details, name, isAlone || open.has(name), () => draw(details));
  };
}

export function drawPanels(data, choice) {
  const addDevice = foldsIn("devices", choice.devices.length === 1 && choice.workload < 0);
  for (const index of choice.devices) {
    const device = data.devices[index];
    addDevice(device.label, `${device.peak} With its roofline.`, (fold) => {
      add(fold, "p", device.about);
      const layout = add(fold, "div", "", "device");
      const own = (panel) => panel.device === index && panel.workload === "";
      addPanels(layout, data.panels.filter(own), choice);
      add(layout, "div").innerHTML = device.formulas;
    });
  }
  const addWorkload = foldsIn("panels", choice.workloads.length === 1);
  const devices = new Set(choice.devices.length > 1 ? [null, ...choice.devices] : choice.devices);
  for (const index of choice.workloads) {
    const { label, about } = data.workloads[index];
    const own = (panel) => panel.workload === label && devices.has(panel.device);
    addWorkload(label, about, (fold) => addPanels(fold, data.panels.filter(own), choice));
  }
}
