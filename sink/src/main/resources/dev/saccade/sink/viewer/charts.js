// The live charts of one camera's timings.

export const STAGES = {
  decode: "#64748b",
  carry: "#38bdf8",
  regions: "#a3e635",
  select: "#fbbf24",
  model: "#5eead4",
  fuse: "#a78bfa",
  polish: "#f472b6",
  encode: "#cbd5e1",
};
const FATES = { segmented: "#2a3340", skipped: "#fbbf24", rejected: "#fb7185" };
const BARS = 150;

/** Draws a bar for each record, stacked from [value, colour] pairs, with the newest on the right. */
function bars(id, records, partsOf, { unit, line = 0, least = 1 }) {
  const canvas = document.getElementById(id);
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  const stacks = records.slice(-BARS).map(partsOf);
  const totals = stacks.map((parts) => parts.reduce((sum, [value]) => sum + value, 0)).sort((a, b) => a - b);
  // One stray frame must not flatten the rest.
  const top = 1.25 * Math.max(least, line, totals[Math.floor(0.95 * (totals.length - 1))] ?? 0);
  const step = width / BARS;
  stacks.forEach((parts, index) => {
    let y = height;
    for (const [value, colour] of parts) {
      context.fillStyle = colour;
      y -= (value / top) * height;
      context.fillRect(width - (stacks.length - index) * step, y, step + 0.4, (value / top) * height);
    }
  });
  if (!unit) return;
  const mark = line || Number((top / 1.25).toPrecision(2));
  const y = height * (1 - mark / top);
  context.fillStyle = line ? "#e6edf3" : "#9aa7b6";
  context.font = "11px system-ui, sans-serif";
  for (let x = 0; x < width; x += 8) context.fillRect(x, y, 4, 1);
  const label = `${line ? "budget " : ""}${mark}${unit}`;
  context.clearRect(0, y - 16, context.measureText(label).width + 4, 15);
  context.fillText(label, 0, y - 5);
}

export function drawCharts(timings) {
  const segmented = timings.filter((record) => record.status === "segmented");
  const stagesOf = (record) => Object.entries(STAGES).map(([stage, colour]) => [record.stages_ms[stage] ?? 0, colour]);
  bars("stages", segmented, stagesOf, { unit: " ms", line: segmented.at(-1)?.budget_ms ?? 0 });
  bars("latencies", segmented, (record) => [[record.latency_ms, STAGES.carry]], { unit: " ms" });
  bars("shares", segmented, (record) => [[100 * record.observed, STAGES.model]], { unit: "%" });
  bars("fates", timings, (record) => [[record.status === "segmented" ? 0.1 : 1, FATES[record.status]]], {});
}
