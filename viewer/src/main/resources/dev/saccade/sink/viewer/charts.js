// The charts of one camera: its frames' timings, and the figures of the frame that is shown.

import { clear, label } from "./canvas.js";
import { byId, element, rebuild, setText, swatch } from "./dom.js";
import { percent } from "./words.js";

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
const FATES = { late: "#a78bfa", damaged: "#38bdf8", skipped: "#fbbf24", rejected: "#fb7185" };
const BARS = 150;

/** The scale and the budget are written in a strip of this height above the bars. The mark has one below. */
const LABELS = 16;
const MARK = 8;

const isSame = (one, other) =>
  one.source_partition === other?.source_partition && one.source_offset === other?.source_offset;

/** Draws a bar for each record, with the last on the right, and marks the `shown` one. Only a `budget` is a line. */
function bars(id, records, shown, partsOf, { unit, top, budget = 0 }) {
  const { context, width, height } = clear(byId(id));
  const stacks = records.map(partsOf);
  const totals = stacks.map((parts) => parts.reduce((sum, [value]) => sum + value, 0)).sort((a, b) => a - b);
  // One stray frame must not flatten the rest, so its bar is cut off.
  const usual = totals[Math.floor(0.95 * (totals.length - 1))] ?? 0;
  top ??= Number((1.4 * Math.max(1, budget, usual)).toPrecision(2));
  const yOf = (value) => height - MARK - (height - MARK - LABELS) * Math.min(1, value / top);
  const step = (width - MARK) / BARS;
  for (const [at, parts] of stacks.entries()) {
    const left = width - MARK / 2 - (stacks.length - at) * step;
    let sum = 0;
    for (const [value, colour] of parts) {
      context.fillStyle = colour;
      context.fillRect(left, yOf(sum + value), step + 0.4, yOf(sum) - yOf(sum + value));
      sum += value;
    }
    context.fillStyle = "#fff";
    if (isSame(records[at], shown)) context.fill(new Path2D(`M${left + step / 2} ${height - 6} l4 6 h-8 z`));
  }
  if (!unit || stacks.length === 0) return;
  label(context, `${top}${unit}${totals.at(-1) > top ? " or more" : ""}`, [0, LABELS / 2], "left");
  if (!budget) return;
  label(context, `- - budget ${budget}${unit}`, [width, LABELS / 2], "right", "#e6edf3");
  for (let x = 0; x < width; x += 8) context.fillRect(x, yOf(budget), 4, 1);
}

function budgetOf({ budget, budget_ms }) {
  if (budget_ms !== null) return `Budget ${budget}: a frame is late after ${budget_ms} ms`;
  if (budget.endsWith("%"))
    return `Budget ${budget}: the model sees at most that share of the pixels, on average. There is no deadline`;
  return `Budget ${budget}: there is no deadline`;
}

function fateOf({ status, budget_ms, total_ms, damaged }) {
  if (damaged) return "damaged";
  return status === "segmented" && budget_ms !== null && total_ms > budget_ms ? "late" : status;
}

function drawBars(timings, shown) {
  const segmented = timings.filter((record) => record.status === "segmented");
  const last = segmented.at(-1);
  const stagesOf = ({ stages_ms }) =>
    Object.entries(STAGES).map(([stage, [colour]]) => [stages_ms[stage] ?? 0, colour]);
  bars("stages", segmented, shown, stagesOf, { unit: " ms", budget: last?.budget_ms ?? 0 });
  bars("latencies", segmented, shown, (record) => [[record.latency_ms, STAGES.carry[0]]], { unit: " ms" });
  bars("shares", segmented, shown, (record) => [[100 * record.observed, STAGES.model[0]]], {
    unit: "%",
    top: 100,
    budget: last?.budget.endsWith("%") ? parseFloat(last.budget) : 0,
  });
  const fate = (record) => [fateOf(record) in FATES ? [1, FATES[fateOf(record)]] : [0.1, "#2a3340"]];
  bars("fates", timings, shown, fate, { top: 1 });
}

/** The figures are the picture's own. The bars come apart from it, so their caption names their frames. */
export function drawCharts(status, timings, picture) {
  const shown = picture?.timings;
  drawBars(timings, shown);
  const figures = shown ? `The figures are of frame ${shown.frame}. ` : "";
  const range = timings.length ? `The bars are of frames ${timings[0].frame} to ${timings.at(-1).frame}.` : "";
  setText(byId("charted"), figures + range);
  setText(byId("total"), shown ? `${shown.total_ms.toFixed(1)} ms` : "");
  setText(byId("budget"), shown ? budgetOf(shown) : "");
  setText(byId("latency"), shown ? `${shown.latency_ms.toFixed(0)} ms` : "");
  setText(byId("observed"), shown ? percent(shown.observed) : "");
  const counts = Object.entries(FATES).map(([fate, colour]) => [colour, `${status[fate]} ${fate}`]);
  rebuild(byId("missed"), counts, () => [
    "In the whole run: ",
    ...counts.map(([colour, text]) => element("span", swatch(colour), text)),
  ]);
  setText(byId("reason"), status.reason ? `Last rejected: ${status.reason}` : "");
}

byId("stage-key").append(
  ...Object.entries(STAGES).map(([stage, [colour, title]]) =>
    Object.assign(element("span", swatch(colour), stage), { title }),
  ),
);
