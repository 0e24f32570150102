// Marking an alert as false, and the zone that keeps it from happening again.

import { callAPI, post } from "./api.js";
import { copyStage, findCamera, openZones } from "./cameras.js";
import { openDialog } from "./dialogs.js";
import { createButton, createElement, getElement, renderIfChanged } from "./dom.js";
import { replaceZone } from "./zones.js";

const dialog = getElement("dialog", "remedy"), choices = getElement("div", "remedy-choices");

/** The fraction of the longer side of a person's box by which the proposed zone extends beyond it. */
const marginFraction = 0.15;

/** @param {ServiceEvent} event */
export const canBeFalse = (event) => event.alert === event.id && event.type !== "offline";

/** @type {Record<string, string | undefined>} */
const adviceByType = {
  inactive: "If this happens often, allow a longer time without movement in Settings.",
  left_bed: "Check that the bed's zone covers the whole bed, and the night's hours in Settings.",
  not_returned: "Check that the bed's zone covers the whole bed, so that stance sees the return.",
};

/**
 * @param {Box} box
 * @param {Point} size
 * @returns {Point[]}
 */
function surroundBox([left, top, width, height], size) {
  const margin = marginFraction * Math.max(width, height);
  const scale = (/** @type {number} */ value, /** @type {number} */ axis) => Math.round(1000 * Math.min(Math.max(value / size[axis], 0), 1)) / 1000;
  const [x0, y0, x1, y1] = [scale(left - margin, 0), scale(top - margin, 1), scale(left + width + margin, 0), scale(top + height + margin, 1)];
  return [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
}

/** @param {ServiceEvent} alert */
export async function markFalseAlarm(alert) {
  await post(`events/${alert.id}/false-alarm`);
  const camera = findCamera(alert);
  if (alert.box && camera?.size) {
    offerZone(camera, surroundBox(alert.box, camera.size));
  } else {
    getElement("div", "remedy-stage").replaceChildren();
    showChoices(createElement("p", "", adviceByType[alert.type] ?? "If it was a bed, a sofa or a television, draw a zone around it once the camera works."));
  }
  openDialog(dialog);
}

let renderCount = 0;

/** @param {...Node} children */
const showChoices = (...children) => renderIfChanged(choices, ++renderCount, () => children);

/**
 * @param {Camera} camera
 * @param {Point[]} points
 */
function offerZone(camera, points) {
  const stage = copyStage(camera.id);
  stage.showZones([...camera.zones, { name: "", kind: "draft", points }]);
  getElement("div", "remedy-stage").replaceChildren(stage.element);

  const addZone = async (/** @type {string} */ kind, /** @type {string} */ baseName) => {
    /** @type {Camera} */
    const { zones } = await callAPI(`cameras/${camera.id}`);
    let name = baseName;
    for (let n = 2; zones.some((zone) => zone.name.toLowerCase() === name.toLowerCase()); n++) name = `${baseName} ${n}`;
    stage.showZones(await replaceZone(camera.id, "", { name, kind, points }));
    showChoices(
      createElement("p", "success", `The zone “${name}” was added. Check that it covers no floor where someone could fall.`),
      createButton("Adjust the zone", () => {
        dialog.close();
        openZones(camera.id, { name, kind, points });
      }),
      createButton("Undo", async () => offerZone({ ...camera, zones: await replaceZone(camera.id, name) }, points)));
  };
  showChoices(
    createElement("p", "", "What is at the marked spot?"),
    createButton("A bed or sofa", () => addZone("rest", "Resting place")),
    createElement("p", "quiet", "Lying there will raise no alert."),
    createButton("A screen or mirror", () => addZone("ignore", "Ignored spot")),
    createElement("p", "quiet", "Or a window or a pet's bed. Nothing there will be seen, not even a real fall."),
    createButton("Just the floor", () => dialog.close()),
    createElement("p", "quiet", "Nothing changes, so a real fall there is still seen."));
}
