// Draws a frame, its mask and the layers over it.

const ACCENT = "#5eead4";
/** The age at which the engine looks at the whole frame again. */
const OLDEST = 30;

const pack = (red, green, blue, alpha) => ((alpha << 24) | (blue << 16) | (green << 8) | red) >>> 0;
const table = (colourOf) => Uint32Array.from({ length: 256 }, (_, value) => colourOf(value));

const DOUBT = table((value) => pack(255, 70, 110, Math.min(235, 2.4 * (255 - value))));
const AGE = table((frames) => pack(255, 185, 40, Math.min(220, (220 * frames) / OLDEST)));

function classColours(classes, hidden) {
  return table((id) => {
    if (id >= classes.colours.length || hidden.has(id)) return 0;
    const rgb = parseInt(classes.colours[id].slice(1), 16);
    return pack(rgb >> 16, (rgb >> 8) & 255, rgb & 255, 255);
  });
}

function tint(context, { width, height, values }, colours) {
  const data = new ImageData(width, height);
  const pixels = new Uint32Array(data.data.buffer);
  for (let at = 0; at < pixels.length; at++) pixels[at] = colours[values[at]];
  const layer = new OffscreenCanvas(width, height);
  layer.getContext("2d").putImageData(data, 0, 0);
  context.drawImage(layer, 0, 0, context.canvas.width, context.canvas.height);
}

function outlineRegions(context, { width, height, values }) {
  const across = context.canvas.width / width;
  const down = context.canvas.height / height;
  context.fillStyle = "#ffffff80";
  for (let y = 1; y < height; y++) {
    for (let x = 1; x < width; x++) {
      const at = y * width + x;
      if (values[at] !== values[at - 1]) context.fillRect(x * across, y * down, 1, down);
      if (values[at] !== values[at - width]) context.fillRect(x * across, y * down, across, 1);
    }
  }
}

/** Everything is stroked in black first, so that it shows on any picture. */
function stroke(context, path, colour) {
  for (const [style, width] of [
    ["#000000a0", 6],
    [colour, 3],
  ]) {
    context.strokeStyle = style;
    context.lineWidth = width;
    context.stroke(path);
  }
}

function ring(context, [x, y], radius, colour, fill) {
  const path = new Path2D();
  path.arc(x * context.canvas.width, y * context.canvas.height, radius, 0, 2 * Math.PI);
  stroke(context, path, colour);
  if (fill) {
    context.fillStyle = fill;
    context.fill(path);
  }
}

/** Draws a picture this many pixels along its longer side. */
export function paint(
  canvas,
  picture,
  side,
  { opacity = 0.45, hidden = new Set(), layers = new Set(), question, cursor } = {},
) {
  const { image, trace, classes } = picture;
  const scale = side / Math.max(image.width, image.height);
  const [width, height] = [image.width, image.height].map((length) => Math.max(1, Math.round(length * scale)));
  Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  const heat = layers.has("confidence") ? picture.confidence : layers.has("age") ? picture.age : null;
  context.drawImage(image, 0, 0, width, height);
  if (heat) {
    // A heat map reads only on a picture with no colours of its own.
    context.globalCompositeOperation = "saturation";
    context.fillRect(0, 0, width, height);
    context.globalCompositeOperation = "source-over";
    context.fillStyle = "#00000060";
    context.fillRect(0, 0, width, height);
    tint(context, heat, heat === picture.age ? AGE : DOUBT);
  } else {
    context.globalAlpha = opacity;
    tint(context, picture.mask, classColours(classes, hidden));
    context.globalAlpha = 1;
  }
  if (layers.has("regions") && picture.regions) outlineRegions(context, picture.regions);
  for (const [left, top, across, down] of layers.has("looks") && trace ? trace.looks : []) {
    const path = new Path2D();
    path.roundRect(left * width + 2, top * height + 2, across * width - 4, down * height - 4, 8);
    stroke(context, path, ACCENT);
  }
  for (const hint of trace?.hints ?? []) ring(context, [hint.x, hint.y], 8, "#fff", classes.colours[hint.label]);
  if (question) ring(context, question, 20, "#fbbf24");
  if (cursor) ring(context, cursor, 9, "#fff");
}
