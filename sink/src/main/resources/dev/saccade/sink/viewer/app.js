// Keeps the page in step with the server, and chooses what it shows.

import { ask, NeedsToken, sleep } from "./api.js";
import { choose, playDetail, updateDetail } from "./detail.js";
import { byId, setBadge } from "./dom.js";
import { playGrid, updateGrid } from "./grid.js";

const LINKS = {
  connecting: { badge: ["Connecting", ""] },
  connected: { badge: ["Connected", "good"] },
  locked: { badge: ["Locked", "warn"] },
  lost: {
    badge: ["Connection lost", "bad"],
    banner: "Saccade does not answer. The page keeps trying, and shows the last that it had.",
  },
  finished: { badge: ["Run finished", ""], banner: "The run has finished. These are its last frames." },
};

let link = "connecting";
let state = { cameras: [], timings: [] };

const chosen = () => new URLSearchParams(location.hash.slice(1)).get("camera");

function render() {
  const status = state.cameras.find((camera) => camera.id === chosen());
  const part = link === "locked" ? "login" : status ? "detail" : state.cameras.length > 0 ? "grid" : "empty";
  for (const id of ["login", "detail", "grid", "empty"]) byId(id).hidden = id !== part;
  setBadge(byId("link"), LINKS[link].badge);
  byId("banner").hidden = !LINKS[link].banner;
  if (byId("banner").textContent !== (LINKS[link].banner ?? "")) byId("banner").textContent = LINKS[link].banner ?? "";
  byId("title").textContent = status ? `/ ${status.id}` : "/ All cameras";
  choose(status?.id ?? null);
  updateGrid(state.cameras, link);
  if (status) updateDetail(status, state.timings, link);
}

async function refresh() {
  try {
    state = await ask("state", { camera: document.hidden ? "" : (chosen() ?? "") });
    link = state.finished ? "finished" : "connected";
  } catch (error) {
    if (error instanceof NeedsToken) link = "locked";
    else if (link !== "finished") link = "lost";
  }
  render();
}

byId("login").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", byId("token").value.replace(/[^!-~]/g, ""));
  refresh();
};
addEventListener("hashchange", render);

playGrid();
playDetail();
for (;;) {
  await refresh();
  await sleep(500);
}
