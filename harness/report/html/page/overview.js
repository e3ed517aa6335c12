// The first screen: three answers for each chosen device, and a chart of their shares of the peak.

import { addLink } from "./address.js";
import { add, byId } from "./elements.js";

const mostDevices = 4;
const mostWorkloads = 5;
/** The APIs have the first of the charts' colours. */
const deviceColour = (index) => `c${(3 + index) % 8}`;

function drawAnswers(data, choice, devices) {
  const answersOf = (device) =>
    choice.workload < 0
      ? choice.summary.answers[device]
      : choice.summary.cells[choice.workload][device].answers;
  for (const question of ["peaks", "apis", "faults"]) {
    const list = byId(question);
    list.replaceChildren();
    for (const device of devices.slice(0, mostDevices)) {
      const item = add(list, "li", "", deviceColour(device));
      addLink(item, "device", data.devices[device].label);
      add(item, "span", `: ${answersOf(device)[question]}`);
    }
    if (devices.length === 0) add(list, "li", "No case matches these filters.");
    if (devices.length > mostDevices)
      add(list, "li", `Choose a device to see any of the other ${devices.length - mostDevices}.`);
  }
}

function addShape(parent, tag, attributes, text = "") {
  const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
  return shape;
}

/** Each group has a title, and a bar for the workload with the largest share on each device. */
function shareGroups(data, choice, devices) {
  const isByTopic = choice.workloads.length > mostWorkloads;
  const groups = new Map(isByTopic ? data.topics.map((topic) => [topic, new Map()]) : []);
  for (const index of choice.workloads) {
    const { label, topic } = data.workloads[index];
    if (!isByTopic) groups.set(label, new Map());
    const bars = groups.get(isByTopic ? topic : label);
    for (const device of devices) {
      const cell = choice.summary.cells[index][device];
      if (cell?.share > (bars.get(device)?.share ?? 0))
        bars.set(device, {
          share: cell.share,
          text: isByTopic ? `${cell.shareText}, ${label}` : cell.lines[0],
        });
    }
  }
  return [...groups].filter(([, bars]) => bars.size > 0);
}

function drawShares(data, choice, devices) {
  const figure = byId("shares");
  const groups = shareGroups(data, choice, devices);
  figure.replaceChildren();
  figure.hidden = groups.length === 0;
  const title = "The best share of the theoretical peak";
  add(figure, "figcaption", title);
  const chart = addShape(figure, "svg", { role: "img", "aria-label": title, width: "100%" });
  let y = 0;
  for (const [name, bars] of groups) {
    addShape(chart, "text", { y: y + 18, class: "strong" }, name);
    y += 24;
    for (const device of devices.filter((each) => bars.has(each))) {
      const { share, text } = bars.get(device);
      const bar = addShape(chart, "g", { class: deviceColour(device) });
      addShape(bar, "rect", { y, height: 20, width: "100%", class: "track" });
      addShape(bar, "rect", { y, height: 20, width: `${Math.min(share, 100)}%`, class: "share" });
      addShape(bar, "text", { x: 6, y: y + 14 }, `${data.devices[device].label}: ${text}`);
      y += 22;
    }
  }
  for (const [x, anchor] of [
    ["0%", "start"],
    ["50%", "middle"],
    ["100%", "end"],
  ])
    addShape(chart, "text", { x, y: y + 14, "text-anchor": anchor }, x);
  chart.setAttribute("height", y + 18);
}

export function drawOverview(data, choice) {
  const devices = choice.devices.filter((device) =>
    choice.workloads.some((index) => choice.summary.cells[index][device]),
  );
  drawAnswers(data, choice, devices);
  drawShares(data, choice, devices.slice(0, mostDevices));
}
