// The charts of one camera: its timings, and its classes' shares along the timeline.

import { byId, element, rebuild, setText, swatch } from "./dom.js";
import { classColour, rateOf } from "./words.js";

/** Each stage's colour, and what it does. */
const STAGES = {
  decode: ["#64748b", "Reading the frame"],
  carry: ["#38bdf8", "Moving the last labels along with the picture"],
  regions: ["#a3e635", "Dividing the picture into patches"],
  select: ["#fbbf24", "Choosing where to run the model"],
  model: ["#5eead4", "Running the model"],
  fuse: ["#a78bfa", "Combining its answer with the carried labels"],
  polish: ["#f472b6", "Moving class edges onto colour edges"],
  encode: ["#cbd5e1", "Following corrections, and writing the mask"],
};
const FATES = { late: "#a78bfa", skipped: "#fbbf24", rejected: "#fb7185" };
const BARS = 150;

function clear(id) {
  const canvas = byId(id);
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  return { context, width, height };
}

/** Draws a bar upwards from [value, colour] pairs, where `top` is the value at the chart's top. */
function stack({ context, height }, left, width, parts, top) {
  let y = height;
  for (const [value, colour] of parts) {
    context.fillStyle = colour;
    y -= (value / top) * height;
    context.fillRect(left, y, width + 0.4, (value / top) * height);
  }
}

function label(context, text, x, y, colour) {
  context.clearRect(x - 2, y - 11, context.measureText(text).width + 4, 14);
  context.fillStyle = colour;
  context.fillText(text, x, y);
}

/** Draws a bar for each record, with the newest on the right. Only a `budget` is drawn as a line. */
function bars(id, records, partsOf, { unit, budget = 0 } = {}) {
  const chart = clear(id);
  const { context, width, height } = chart;
  const stacks = records.slice(-BARS).map(partsOf);
  const totals = stacks.map((parts) => parts.reduce((sum, [value]) => sum + value, 0)).sort((a, b) => a - b);
  // One stray frame must not flatten the rest.
  const usual = totals[Math.floor(0.95 * (totals.length - 1))] ?? 0;
  const top = unit ? Number((1.4 * Math.max(1, budget, usual)).toPrecision(2)) : 1;
  for (const [at, parts] of stacks.entries())
    stack(chart, width - ((stacks.length - at) * width) / BARS, width / BARS, parts, top);
  if (!unit || stacks.length === 0) return;
  label(context, `${top}${unit}`, 0, 10, "#9aa7b6");
  if (!budget) return;
  const y = height * (1 - budget / top);
  const text = `budget ${budget}${unit}`;
  label(context, text, width - context.measureText(text).width, y - 5, "#e6edf3");
  for (let x = 0; x < width; x += 8) context.fillRect(x, y, 4, 1);
}

function budgetOf(last) {
  if (!last) return "";
  if (last.budget_ms !== null) return `Budget ${last.budget}: a frame is late after ${last.budget_ms} ms`;
  if (last.budget.endsWith("%"))
    return `Budget ${last.budget}: the model sees at most that share of the pixels, on average. There is no deadline`;
  return `Budget ${last.budget}: there is no deadline`;
}

function fateOf({ status, budget_ms, total_ms }) {
  return status === "segmented" && budget_ms !== null && total_ms > budget_ms ? "late" : status;
}

/** The figures beside the charts are those of the last of `timings`, and the counts are the whole run's. */
export function drawCharts(status, timings, link) {
  const segmented = timings.filter((record) => record.status === "segmented");
  const last = segmented.at(-1);
  const stagesOf = ({ stages_ms }) =>
    Object.entries(STAGES).map(([stage, [colour]]) => [stages_ms[stage] ?? 0, colour]);
  bars("stages", segmented, stagesOf, { unit: " ms", budget: last?.budget_ms ?? 0 });
  bars("latencies", segmented, (record) => [[record.latency_ms, STAGES.carry[0]]], { unit: " ms" });
  bars("shares", segmented, (record) => [[100 * record.observed, STAGES.model[0]]], {
    unit: "%",
    budget: last?.budget.endsWith("%") ? parseFloat(last.budget) : 0,
  });
  bars("fates", timings, (record) => [fateOf(record) in FATES ? [1, FATES[fateOf(record)]] : [0.1, "#2a3340"]]);
  const total = last && `${last.total_ms.toFixed(1)} ms`;
  setText(byId("total"), [total, rateOf(status, link)].filter(Boolean).join(" · "));
  setText(byId("budget"), budgetOf(last ?? status.last));
  setText(byId("latency"), last ? `${last.latency_ms.toFixed(0)} ms` : "");
  setText(byId("observed"), last ? `${(100 * last.observed).toFixed(0)}%` : "");
  const counts = Object.entries(FATES).map(([fate, colour]) => [colour, `${status[fate]} ${fate}`]);
  rebuild(byId("missed"), counts, () => counts.map(([colour, text]) => element("span", swatch(colour), text)));
  setText(byId("reason"), status.reason ? `Last rejected: ${status.reason}` : "");
}

/** Stacks the classes' shares along a timeline, and marks the position that is shown. */
export function drawShares(timeline, classes, position) {
  const chart = clear("zone-shares");
  const points = timeline?.shares ?? [];
  const colourOf = (name) =>
    classes.names.includes(name) ? classColour(classes, classes.names.indexOf(name)) : "#64748b";
  const xOf = (at) => (chart.width * (at - timeline.first)) / (timeline.last - timeline.first + 1);
  points.forEach((point, at) => {
    const left = at === 0 ? 0 : xOf(point.position);
    const parts = Object.entries(point.classes).map(([name, share]) => [share, colourOf(name)]);
    stack(chart, left, xOf(points[at + 1]?.position ?? timeline.last + 1) - left, parts, 1);
  });
  const shown = points.findLast((point) => point.position <= position);
  if (shown) {
    chart.context.fillStyle = "#fff";
    chart.context.fillRect(Math.min(chart.width - 2, xOf(position + 0.5) - 1), 0, 2, chart.height);
  }
  const shares = Object.entries(shown?.classes ?? {})
    .filter(([, share]) => share >= 0.005)
    .map(([name, share]) => [colourOf(name), `${name} ${Math.round(100 * share)}%`]);
  rebuild(byId("zone-key"), shares, () => shares.map(([colour, text]) => element("span", swatch(colour), text)));
}

byId("stage-key").append(
  ...Object.entries(STAGES).map(([stage, [colour, title]]) =>
    Object.assign(element("span", swatch(colour), stage), { title }),
  ),
);
