// How the page words the state of the run, of a camera and of a class.

export function duration(ms) {
  const seconds = Math.round(ms / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** Empty unless masks are coming. */
export function rateOf({ rate }, link) {
  if (!rate || link !== "connected") return "";
  if (rate < 0.95) return `a mask every ${(1 / rate).toFixed(rate < 0.1 ? 0 : 1)} s`;
  return `${rate.toFixed(rate < 9.95 ? 1 : 0)} fps`;
}

export const className = (classes, id) => classes.names[id] ?? (id === 255 ? "unknown" : `class ${id}`);

/** The same colours as the overlay video's. */
export function classColour(classes, id) {
  if (id === 255) return "#000000";
  return classes.colours[id] ?? `#${(((id + 1) * 0x5bd1e9) & 0xffffff).toString(16).padStart(6, "0")}`;
}

/** What the page knows of its server: from the server's last answer, and whether the last request got one. */
export function linkOf({ host, ending }, answered) {
  if (ending && host === "sink") return ending === "failed" ? "sinkFailed" : "sinkStopped";
  return ending ?? (answered ? "connected" : "lost");
}

/** The badge and banner of each link. */
export function describeLink(link, { host, folder }) {
  const rest = folder ? ` To look through all of it, run saccade view on the folder ${folder}.` : "";
  const sink = "Its cameras may still be running. The page goes on when the sink is back.";
  return {
    connecting: { badge: ["Connecting", ""] },
    connected: { badge: [host === "view" ? "Stored run" : "Connected", "good"] },
    locked: { badge: ["Locked", "warn"] },
    lost: {
      badge: ["Connection lost", "bad"],
      banner: "Saccade does not answer. The page keeps trying, and shows the last that it had.",
    },
    finished: { badge: ["Run finished", ""], banner: `The run has finished.${rest}` },
    incomplete: { badge: ["Run incomplete", "warn"], banner: `A source broke off; the terminal says why.${rest}` },
    failed: { badge: ["Run failed", "bad"], banner: `An error has stopped the run; the terminal names it.${rest}` },
    sinkStopped: { badge: ["Sink stopped", "warn"], banner: `The sink has been stopped. ${sink}` },
    sinkFailed: { badge: ["Sink failed", "bad"], banner: `An error has stopped the sink; its log names it. ${sink}` },
  }[link];
}

/** A camera's badge. */
export function stateOf({ condition, age_ms }, link) {
  if (condition === "finished") return ["Finished", ""];
  if (link === "finished" || link === "incomplete" || link === "failed")
    return condition === "failed" ? ["Failed", "bad"] : ["Stopped", ""];
  if (link !== "connected") return ["Unknown", ""];
  return {
    connecting: ["Connecting", ""],
    failed: ["Failed", "bad"],
    waiting: ["No masks yet", ""],
    live: ["Live", "good"],
    behind: [`${duration(age_ms)} behind`, "warn"],
    recording: ["Segmenting a recording", "good"],
    stalled: [`Stalled for ${duration(age_ms)}`, "warn"],
    disconnected: ["Ended", "warn"],
  }[condition];
}

/** Why ingest gets no frames from a camera; empty if it does, or has not said. */
export function problemOf({ condition, connection }, link) {
  if (condition === "finished" || !connection?.reason || (link !== "connected" && condition !== "failed")) return "";
  if (!(connection.last_frame_age_ms >= 500) || connection.state === "ended") return connection.reason;
  return `${connection.reason}. Last frame ${duration(connection.last_frame_age_ms)} ago`;
}
