// Joins the controls to the address, and the address to what is drawn.

import { bindFold, changeView, readView } from "./address.js";
import { casesAtATime, drawCases, sortButtons } from "./cases.js";
import { byId } from "./elements.js";
import { drawOverview } from "./overview.js";
import { drawPanels } from "./panels.js";
import { copySummary, drawSummary } from "./summary.js";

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
    const wanted = byId(id).value;
    return (value) => wanted === "" || wanted === value;
  };
  const chosen = (id) => [...filters[id].keys()].filter((index) => allows(id)(filters[id][index]));
  const devices = chosen("device");
  const summary = report.summaries[byId("api").selectedIndex];
  return {
    devices,
    summary,
    workload: byId("workload").selectedIndex - 1,
    workloads: chosen("workload").filter((index) =>
      devices.some((each) => summary.cells[index][each]),
    ),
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
  byId("copy").textContent = "Copy the table";
  drawOverview(report, choice);
  drawSummary(report, choice);
  drawPanels(report, choice);
  const isOpen = choice.workloads.length === 1 || view.getAll("open").includes("cases");
  bindFold(byId("cases"), "cases", isOpen, () => drawCases(report, choice, readView()));
}

function changeFilter(id, value) {
  changeView({ [id]: value, rows: "" }, { isStep: true });
  draw();
}

function changeCases(changes) {
  changeView(changes, { isStep: false });
  drawCases(report, choose(readView()), readView());
}

for (const [id, values] of Object.entries(filters)) {
  byId(id).append(new Option("All", ""), ...values.map((value) => new Option(value, value)));
  byId(id).onchange = () => changeFilter(id, byId(id).value);
}
// A plain click on a link keeps the theme and the other filters.
document.querySelector("main").onclick = (event) => {
  const { filter } = event.target.dataset;
  if (!filter || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  changeFilter(filter, event.target.textContent);
  document.querySelector("main").scrollIntoView();
};
byId("copy").onclick = async () => {
  await copySummary();
  byId("copy").textContent = "Copied";
};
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
addEventListener("popstate", draw);
draw();
