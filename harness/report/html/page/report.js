// Joins the controls to the address, and the address to what is drawn.

import { changeView, readView } from "./address.js";
import { casesAtATime, drawCases, sortButtons } from "./cases.js";
import { byId } from "./elements.js";
import { drawPanels } from "./panels.js";
import { drawSummary } from "./summary.js";

const report = JSON.parse(byId("data").textContent);
const filters = {
  device: report.devices.map((device) => device.label),
  api: report.apis,
  workload: report.workloads.map((workload) => workload.label),
};

/** Sets the controls by the address. A value that the report lacks chooses everything. */
function choose(view) {
  for (const [id, values] of Object.entries(filters)) {
    byId(id).value = values.includes(view.get(id)) ? view.get(id) : "";
  }
  const allows = (id) => {
    const chosen = byId(id).value;
    return (value) => chosen === "" || chosen === value;
  };
  return {
    devices: [...filters.device.keys()].filter((index) => allows("device")(filters.device[index])),
    hasApi: allows("api"),
    hasWorkload: allows("workload"),
  };
}

function drawTheme() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  document.documentElement.className =
    (readView().get("theme") ?? preferred) === "dark" ? "dark" : "light";
}

function draw() {
  const view = readView();
  const choice = choose(view);
  drawTheme();
  drawSummary(report, choice);
  drawPanels(report, choice);
  drawCases(report, choice, view);
}

function changeCases(changes) {
  changeView(changes, { isStep: false });
  drawCases(report, choose(readView()), readView());
}

for (const [id, values] of Object.entries(filters)) {
  byId(id).append(new Option("All", ""), ...values.map((value) => new Option(value, value)));
  byId(id).onchange = () => {
    changeView({ [id]: byId(id).value, rows: "" }, { isStep: true });
    draw();
  };
}
for (const button of sortButtons) {
  button.onclick = () =>
    changeCases({ sort: button.name, descending: button.parentNode.ariaSort === "ascending" });
}
byId("more").onclick = () =>
  changeCases({ rows: byId("results").tBodies[0].rows.length + casesAtATime });
byId("theme").onclick = () => {
  const isDark = document.documentElement.className === "dark";
  changeView({ theme: isDark ? "light" : "dark" }, { isStep: false });
  drawTheme();
};
document.body.classList.toggle("long", report.cases.length > 4 * casesAtATime);
addEventListener("popstate", draw);
draw();
