// Each function gives a Chart.js configuration for some rows, or null if they do not suit it.
"use strict";

const palette = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const seriesSeen = ["Vulkan", "OpenGL", "OpenCL"];

function colourOf(series) {
  const name = series.replace(/ quick$/, "");
  if (!seriesSeen.includes(name)) seriesSeen.push(name);
  return palette[seriesSeen.indexOf(name) % palette.length];
}

function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

function formatNumber(value) {
  return value.toLocaleString("en-US", value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

function formatBytes(bytes) {
  const power = Math.max(0, Math.min(3, Math.floor(Math.log2(bytes) / 10)));
  return `${formatNumber(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

function formatFigure(row) {
  if (!row.unit.startsWith("ns")) return `${formatNumber(row.value)} ${row.unit}`;
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(row.value) / 3)));
  return `${formatNumber(row.value / 1000 ** power)} ${["ns", "µs", "ms", "s"][power]}${row.unit.slice(2)}`;
}

const speedOf = (row) => (row.unit.startsWith("ns") ? 1 / row.value : row.value);

const errorBars = {
  id: "errorBars",
  afterDatasetsDraw(chart) {
    const { ctx, scales } = chart;
    ctx.strokeStyle = Chart.defaults.color;
    ctx.lineWidth = 1;
    for (const meta of chart.getSortedVisibleDatasetMetas()) {
      chart.data.datasets[meta.index].data.forEach((point, i) => {
        const [low, high] = [-1, 1].map((side) => scales.x.getPixelForValue(Math.min(scales.x.max, Math.max(0, point.x * (1 + side * point.row.spread)))));
        ctx.strokeRect(low, meta.data[i].y - 1, high - low, 2);
      });
    }
  },
};

function seriesOf(rows, pointOf, style) {
  return [...groupBy(rows, (row) => row.series)].map(([label, members]) => ({
    label, backgroundColor: colourOf(label), borderColor: colourOf(label), ...style,
    data: members.map((row) => ({ ...pointOf(row), row })),
  }));
}

function optionsWith(scales, more) {
  const label = ({ raw: { row } }) => row && `${row.api} ${row.workload} ${row.variant}: ${formatFigure(row)} ± ${(100 * row.spread).toFixed(1)}%`;
  const plugins = { legend: { labels: { boxWidth: 12 } }, tooltip: { callbacks: { label, title: () => "" } } };
  return { animation: false, maintainAspectRatio: false, scales, plugins, ...more };
}

function logAxis(text, format, base) {
  const afterBuildTicks = (axis) => {
    axis.ticks = [];
    for (let value = base ** Math.ceil(Math.log(axis.min) / Math.log(base) - 1e-9); value <= axis.max; value *= base) axis.ticks.push({ value });
  };
  return { type: "logarithmic", title: { display: true, text }, afterBuildTicks, ticks: { callback: format, maxRotation: 0 } };
}

function apiChart(rows) {
  const labelOf = (row) => row.workload + (row.sweep ? ` ${row.sweep[0]}=${row.sweep[1]}` : "") + (row.timer === "host" ? " (host)" : "");
  const groups = groupBy(rows, labelOf);
  if (groups.size === 0) return null;
  const best = (row) => Math.max(...groups.get(labelOf(row)).map(speedOf));
  const datasets = seriesOf(rows, (row) => ({ x: (100 * speedOf(row)) / best(row), y: labelOf(row) }), { barPercentage: 1, categoryPercentage: 0.75 });
  const x = { min: 0, max: 105, title: { display: true, text: ["% of the fastest API,", "with 95% intervals"] }, ticks: { includeBounds: false } };
  // On a phone a long label takes two lines.
  function callback(value) {
    const label = this.getLabelForValue(value);
    return this.chart.width < 450 ? label.replace(" ", "\n").split("\n") : label;
  }
  return {
    type: "bar", data: { labels: [...groups.keys()], datasets }, plugins: [errorBars], height: 90 + groups.size * (6 + 8 * datasets.length),
    options: optionsWith({ x, y: { ticks: { autoSkip: false, callback }, grid: { display: false } } }, { indexAxis: "y" }),
  };
}

function rooflineChart(rows, peak) {
  const placed = rows.filter((row) => row.roofline);
  if (placed.length === 0) return null;
  const datasets = seriesOf(placed, (row) => ({ x: row.roofline[0], y: row.roofline[1] }), { borderWidth: 2 });
  // Rings of different sizes, since the APIs often land on one spot.
  datasets.forEach((dataset, i) => Object.assign(dataset, { pointRadius: 2 + 2.5 * (i % 3), pointBackgroundColor: "transparent" }));
  const intensities = placed.map((row) => row.roofline[0]);
  const [low, high] = [Math.min(...intensities) / 2, Math.max(...intensities, 64) * 2];
  const [gflops, gbps] = [peak.fp32?.value ?? Infinity, peak.memory?.value ?? Infinity];
  if (peak.fp32 || peak.memory) {
    const corners = [low, gflops / gbps, high].filter((x) => x >= low && x <= high);
    const data = corners.map((x) => ({ x, y: Math.min(gflops, x * gbps) }));
    const label = peak.fp32 && peak.memory ? "theoretical roof" : `${peak.fp32 ? "compute" : "memory"} roof (the other is unknown)`;
    datasets.push({ label, data, showLine: true, pointRadius: 0, borderWidth: 2, borderColor: Chart.defaults.color });
  }
  const x = { ...logAxis("FLOPs a byte", formatNumber, 4), min: low, max: high };
  const y = { ...logAxis("fp32 GFLOPS", formatNumber, 10), suggestedMax: 1.5 * (peak.fp32?.value ?? 0) };
  return { type: "scatter", data: { datasets }, options: optionsWith({ x, y }) };
}

function sweepChart(rows) {
  const name = rows[0].sweep[0];
  const [commonest] = [...groupBy(rows, (row) => row.unit).values()].sort((a, b) => b.length - a.length);
  const sorted = commonest.sort((a, b) => a.sweep[1] - b.sweep[1]);
  const datasets = seriesOf(sorted, (row) => ({ x: row.sweep[1], y: row.value }), { showLine: true, pointRadius: 2.5, borderWidth: 2 });
  const [min, max] = [sorted[0].sweep[1], sorted.at(-1).sweep[1]];
  const x = min > 0 ? logAxis(name, name === "working_set" ? formatBytes : formatNumber, 4) : { title: { display: true, text: name } };
  const y = { beginAtZero: true, title: { display: true, text: sorted[0].unit } };
  return { type: "scatter", data: { datasets }, options: optionsWith({ x: { ...x, min, max }, y }) };
}
