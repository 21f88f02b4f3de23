// What is drawn over the picture: which classes, how strongly, and which of the engine's own layers.

import { byId, element, rebuild, swatch } from "./dom.js";
import { classColour } from "./words.js";

const NOTES = {
  looks:
    "Where it looked: a green box is what the network saw of this frame, and a dashed one is where it looked more closely, at the camera's own pixels. Outside the boxes, or with none, the labels were carried over from earlier frames.",
  regions:
    "Regions: patches of one colour. Saccade weighs how likely each is to be wrong when it chooses where to run the model.",
  confidence: "Confidence: the redder a place, the more likely it is that its label is wrong.",
  age: "Age of evidence: the more orange a place, the more frames have passed since the model confirmed its label.",
};

/** `onChange` is called when a person changes any of the rest. */
export const look = { opacity: 0.45, hidden: new Set(), layers: new Set(["looks"]), onChange() {} };

function showLegend({ classes, tinted }) {
  rebuild(byId("legend"), [classes, tinted], () => {
    look.hidden.clear();
    return classes.names.map((name, id) => {
      // A stored overlay has its colours for good, so its classes cannot be switched off.
      if (tinted) return element("span", swatch(classColour(classes, id)), name);
      const button = element("button", swatch(classColour(classes, id)), name);
      button.setAttribute("aria-pressed", true);
      button.onclick = () => {
        if (!look.hidden.delete(id)) look.hidden.add(id);
        button.setAttribute("aria-pressed", !look.hidden.has(id));
        look.onChange();
      };
      return button;
    });
  });
}

/** Shows the controls that a picture has a use for. */
export function showLayers(picture) {
  showLegend(picture);
  byId("mask-slider").hidden = picture.tinted || !picture.image;
  byId("layering").hidden = picture.tinted;
  for (const button of byId("layers").children)
    button.setAttribute("aria-pressed", look.layers.has(button.dataset.layer));
  const notes = [...look.layers].map((layer) => NOTES[layer]);
  if (!picture.trace)
    notes.push(
      "This frame has no layers. Under saccade run they are made while this page is open; a separate processor needs --trace.",
    );
  rebuild(byId("layer-note"), notes, () => notes.map((note) => element("p", note)));
}

byId("opacity").value = 100 * look.opacity;
byId("opacity").oninput = (event) => {
  look.opacity = event.target.value / 100;
  look.onChange();
};
byId("layers").onclick = (event) => {
  const { layer } = event.target.dataset;
  if (!layer) return;
  if (!look.layers.delete(layer)) look.layers.add(layer);
  // Two heat maps cannot be read at once.
  look.layers.delete({ confidence: "age", age: "confidence" }[layer]);
  look.onChange();
};
