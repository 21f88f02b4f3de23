// Small pieces of the page. Names from cameras and models only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function swatch(colour) {
  const made = element("i");
  made.className = "swatch";
  made.style.background = colour;
  return made;
}

/** Leaves an unchanged badge alone, so that a screen reader does not repeat it. */
export function setBadge(badge, [text, tone]) {
  if (badge.textContent !== text) badge.textContent = text;
  badge.className = `badge ${tone}`;
}

/** A camera is stalled once it has been silent for three seconds, and for three of its own periods. */
export function stateOf(camera, link) {
  if (camera.ended || link === "finished") return ["Finished", ""];
  if (link === "lost") return ["Unknown", ""];
  const stalled = camera.silent_ms > Math.max(3000, camera.rate > 0 ? 3000 / camera.rate : 0);
  return stalled ? [`Stalled for ${Math.round(camera.silent_ms / 1000)} s`, "warn"] : ["Live", "good"];
}
