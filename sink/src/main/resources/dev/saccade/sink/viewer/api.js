// The server's API, and its pictures decoded for drawing.

/** @typedef {{width: number, height: number, values: Uint8Array}} Grey */

export class NeedsToken extends Error {}

/** Returns the answer's JSON, or null if it has none. */
export async function ask(path, query, body) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(8000),
  });
  if (response.status === 401) throw new NeedsToken();
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? null : response.json();
}

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

function bitmap(base64, options) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return createImageBitmap(new Blob([bytes]), options);
}

/** Class ids must not be colour-managed or blended, so a large mask is thinned by its nearest pixels. */
async function grey(base64, mostWidth) {
  if (!base64) return null;
  const image = await bitmap(base64, { colorSpaceConversion: "none" });
  const width = Math.min(image.width, mostWidth);
  const height = Math.max(1, Math.round((image.height * width) / image.width));
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.imageSmoothingEnabled = false;
  context.drawImage(image, 0, 0, width, height);
  image.close();
  const rgba = context.getImageData(0, 0, width, height).data;
  const values = new Uint8Array(width * height);
  for (let at = 0; at < values.length; at++) values[at] = rgba[4 * at];
  return { width, height, values };
}

/** A camera's picture after the given one, with the mask of that same frame; null if there is none yet. */
export async function nextPicture(camera, after, large) {
  const still = await ask("picture", { camera, after: after?.sequence ?? 0, wait: large ? "yes" : "" });
  if (!still) return null;
  const width = large ? 1280 : 480;
  const trace = large ? still.trace : null;
  const [image, mask, regions, confidence, age] = await Promise.all([
    bitmap(still.image),
    ...[still.mask, trace?.regions, trace?.confidence, trace?.age].map((png) => grey(png, width)),
  ]);
  return {
    sequence: still.sequence,
    frame: still.frame,
    classes: still.classes ?? { names: [], colours: [] },
    trace,
    image,
    mask,
    regions,
    confidence,
    age,
  };
}

/** The value of a grey picture at a point whose x and y run from 0 to 1. */
export function valueAt(picture, [x, y]) {
  const index = (share, length) => Math.min(length - 1, Math.floor(share * length));
  return picture.values[index(y, picture.height) * picture.width + index(x, picture.width)];
}
