// The classes' shares of a zone: a chart along the timeline, and the figures of the frame that is shown.

import { clear, label, MUTED } from "./canvas.js";
import { byId, element, rebuild, setText, swatch } from "./dom.js";
import { classColour, percent } from "./words.js";

const canvas = byId("zone-shares");
const GRID = [0.01, 0.1, 0.5, 1];
const MARGIN = 6;

const colourOf = ({ names, colours }, name) =>
  names.includes(name) ? classColour({ colours }, names.indexOf(name)) : MUTED;

/** Splits spans where the zone was not counted. */
function unbroken(spans) {
  const parts = [];
  spans.forEach((span, at) => {
    if (spans[at - 1]?.last + 1 === span.first) parts.at(-1).push(span);
    else parts.push([span]);
  });
  return parts;
}

/** A class is a band from its least to its greatest share in each span, which is a line where spans are single masks. */
function drawClass(context, spans, name, xOf, yOf) {
  const edge = (side) =>
    spans.flatMap(({ first, last, classes }) => {
      const y = yOf(Object.hasOwn(classes, name) ? classes[name][side] : 0);
      return [first - 0.5, last + 0.5].map((position) => [xOf(position), y]);
    });
  const band = new Path2D();
  for (const point of [...edge("max"), ...edge("min").reverse()]) band.lineTo(...point);
  context.fill(band);
  context.stroke(band);
}

/** The axis is the slider's: its ends are where the middle of the slider's thumb stops. */
function drawChart(timeline, classes, position) {
  const { context, width, height } = clear(canvas);
  if (!timeline?.shares.length) return;
  const slider = byId("timeline");
  const thumb = parseFloat(getComputedStyle(slider).getPropertyValue("--thumb"));
  const left = slider.offsetLeft - canvas.offsetLeft + thumb / 2;
  const length = slider.offsetWidth - thumb;
  const [first, last] = [Number(slider.min), Number(slider.max)];
  const xOf = (at) => left + length * Math.max(0, Math.min(1, (at - first) / Math.max(1, last - first)));
  // A square root leaves room for the small classes, such as people, that matter most.
  const yOf = (share) => MARGIN + (height - 2 * MARGIN) * (1 - Math.sqrt(share));
  for (const share of GRID) {
    label(context, percent(share), [width, yOf(share)], "right");
    context.fillStyle = "#ffffff18";
    context.fillRect(left, yOf(share), length, 1);
  }
  Object.assign(context, { lineWidth: 1.5, lineJoin: "round" });
  for (const spans of unbroken(timeline.shares)) {
    for (const name of new Set(spans.flatMap((span) => Object.keys(span.classes)))) {
      context.fillStyle = context.strokeStyle = colourOf(classes, name);
      drawClass(context, spans, name, xOf, yOf);
    }
  }
  context.fillStyle = "#fff";
  if (position >= first && position <= last) context.fillRect(xOf(position) - 0.5, 0, 1, height);
}

function showFigures(picture, zone) {
  const { stats } = picture ?? {};
  const counted = zone === "" ? stats?.classes : stats && Object.hasOwn(stats.zones, zone) && stats.zones[zone];
  const shares = Object.entries(counted || {})
    .filter(([, share]) => share > 0)
    .map(([name, share]) => [colourOf(picture.classes, name), `${name} ${percent(share)}`]);
  let absent = "";
  if (picture && !counted) absent = stats ? "This zone was not counted in this frame." : "This frame has no stats.";
  rebuild(byId("zone-key"), [shares, absent], () => [
    ...shares.map(([colour, text]) => element("span", swatch(colour), text)),
    absent,
  ]);
}

/** `timeline` is the server's last, which may be of another zone than the chosen one. */
export function drawShares(timeline, zone, picture, classes, link) {
  const chosen = timeline?.zone === zone ? timeline : null;
  drawChart(chosen, classes, picture?.position);
  showFigures(picture, zone);
  let note = "";
  if (!chosen) note = link === "connected" ? "Fetching the chart…" : "No chart: Saccade does not answer";
  else if (picture?.position < chosen.first) note = "The frame shown is older than the timeline";
  setText(byId("timeline-note"), note);
}
