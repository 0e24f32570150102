// The first-run guide. It appears while there is no camera or no destination, and stays until it is hidden.

import { openCameraForm } from "./camera-form.js";
import { openZones } from "./cameras.js";
import { openDestinationForm } from "./destination-form.js";
import { createButton, createRow, getElement, renderIfChanged } from "./dom.js";
import { openSettings, sendTestAlert } from "./settings.js";

const guide = getElement("section", "guide"), hideButton = getElement("button", "hide-guide");

/** @param {Status} status */
export function showGuide({ cameras, destinations, demo }) {
  const hasCamera = cameras.length > 0 && !demo, hasDestination = destinations.length > 0;
  if (!hasCamera || (!hasDestination && !localStorage.getItem("guide"))) localStorage.setItem("guide", "shown");
  guide.hidden = localStorage.getItem("guide") !== "shown";
  hideButton.hidden = !hasCamera;
  getElement("p", "guide-demo").hidden = !demo;
  const steps = [
    { title: "Add a camera", detail: "Its address and login are enough.", button: "Add camera", isDone: hasCamera, isPossible: true, run: () => openCameraForm() },
    {
      title: "Mark beds and sofas", detail: "Lying there then raises no alert.", button: "Draw zones", isPossible: hasCamera,
      isDone: hasCamera && cameras.some((camera) => camera.zones.some((zone) => zone.kind === "rest")), run: () => openZones(),
    },
    { title: "Get alerts on a phone", detail: "This page only sounds while it is open.", button: "Add phone", isDone: hasDestination, isPossible: true, run: () => openDestinationForm() },
    {
      title: "Check that alerts arrive", detail: "Try it with the phone's screen off.", button: "Send test", isPossible: hasDestination,
      isDone: destinations.some((destination) => destination.last_test), run: () => openSettings().then(sendTestAlert),
    },
  ];
  renderIfChanged(getElement("ol", "guide-steps"), steps, () => steps.map((step, i) => {
    const button = createButton(step.button, step.run), row = createRow(`${i + 1}. ${step.title}`, step.isDone ? "✓ Done" : step.detail, button);
    button.disabled = !step.isPossible;
    row.classList.toggle("done", step.isDone);
    return row;
  }));
}

hideButton.onclick = () => {
  localStorage.setItem("guide", "hidden");
  guide.hidden = true;
};
