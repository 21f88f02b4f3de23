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

/** Leaves unchanged text alone, so that a screen reader does not repeat it and a selection stays. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function setBadge(badge, [text, tone]) {
  setText(badge, text);
  badge.className = `badge ${tone}`;
}

/** Builds a node's children again only when `key` has changed, so that one with the focus keeps it. */
export function rebuild(node, key, children) {
  const text = JSON.stringify(key);
  if (node.dataset.key === text) return;
  node.dataset.key = text;
  node.replaceChildren(...children());
}
