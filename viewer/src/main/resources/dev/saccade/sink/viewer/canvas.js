// What the charts share.

export const MUTED = "#9aa7b6";

/** Empties a chart, and scales it to the screen's pixels. */
export function clear(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  return { context, width, height };
}

export function label(context, text, [x, y], textAlign, fillStyle = MUTED) {
  Object.assign(context, { textAlign, fillStyle, textBaseline: "middle" });
  context.fillText(text, x, y);
}
