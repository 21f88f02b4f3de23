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

/** Why ingest gets no frames from a camera; empty if it does, or has not said. */
export function problemOf({ ended, connection }) {
  if (ended || !connection?.reason) return "";
  const seconds = Math.round(connection.last_frame_age_ms / 1000);
  if (seconds === 0 || connection.state === "ended") return connection.reason;
  return `${connection.reason}. Last frame ${seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`} ago`;
}

/**
 * Ingest's word on the connection comes first. Otherwise a camera is stalled once it has been silent for three seconds,
 * and for three of its own periods.
 */
export function stateOf(camera, link) {
  if (camera.ended || link === "finished") return ["Finished", ""];
  if (link === "lost") return ["Unknown", ""];
  const state = camera.connection?.state;
  if (state === "connecting") return ["Connecting", ""];
  if (state === "failed") return ["Failed", "bad"];
  if (state === "ended") return ["Ended", "warn"];
  if (camera.segmented + camera.skipped + camera.rejected === 0 && state !== "stalled") return ["No masks yet", ""];
  const silent = camera.silent_ms > Math.max(3000, camera.rate > 0 ? 3000 / camera.rate : 0);
  if (state !== "stalled" && !silent) return ["Live", "good"];
  return [`Stalled for ${Math.round(camera.silent_ms / 1000)} s`, "warn"];
}
