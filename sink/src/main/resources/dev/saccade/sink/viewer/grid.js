// The grid of all cameras.

import { nextPicture, sleep } from "./api.js";
import { byId, problemOf, setBadge, stateOf } from "./dom.js";
import { paint } from "./paint.js";

const tiles = new Map();

function makeTile(id) {
  const node = byId("tile").content.firstElementChild.cloneNode(true);
  node.querySelector("a").href = `#${new URLSearchParams({ camera: id })}`;
  node.querySelector("b").textContent = id;
  return { node, picture: null };
}

function figuresOf(camera) {
  if (camera.last) return `${camera.rate.toFixed(0)} fps · ${camera.last.total_ms.toFixed(0)} ms`;
  return camera.rejected > 0 ? `${camera.rejected} rejected` : "";
}

export function updateGrid(cameras, link) {
  for (const [id, tile] of tiles) {
    if (!cameras.some((camera) => camera.id === id)) {
      tile.node.remove();
      tiles.delete(id);
    }
  }
  cameras.forEach((camera, index) => {
    if (!tiles.has(camera.id)) {
      tiles.set(camera.id, makeTile(camera.id));
      byId("grid").insertBefore(tiles.get(camera.id).node, byId("grid").children[index] ?? null);
    }
    const { node } = tiles.get(camera.id);
    node.querySelector(".muted").textContent = problemOf(camera) ? "" : figuresOf(camera);
    node.querySelector(".problem").textContent = problemOf(camera);
    setBadge(node.querySelector(".badge"), stateOf(camera, link));
  });
}

/** Fetches one picture at a time, so that many cameras lower each one's rate and never queue up. */
export async function playGrid() {
  for (;;) {
    for (const [id, tile] of byId("grid").hidden || document.hidden ? [] : tiles) {
      const picture = await nextPicture(id, tile.picture, false).catch(() => null);
      if (picture) {
        paint(tile.node.querySelector("canvas"), picture, 640);
        picture.image.close();
        tile.picture = { sequence: picture.sequence };
      }
    }
    await sleep(100);
  }
}
