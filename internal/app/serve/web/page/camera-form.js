// Adding and changing a camera, with a connection test.

import { callAPI, sendJSON } from "./api.js";
import { openDialog } from "./dialogs.js";
import { createElement, createHandler, getElement } from "./dom.js";
import { readSecretFields, showSecretFields } from "./secrets.js";
import { Stage } from "./stage.js";

const dialog = getElement("dialog", "camera-dialog"), form = getElement("form", "camera-form");
const name = getElement("input", "camera-name"), rotate = getElement("select", "camera-rotate");
const connection = getElement("div", "camera-connection"), result = getElement("div", "camera-result"), error = getElement("p", "camera-error");

/** @type {import("./secrets.js").Field[]} */
const fields = [
  { name: "source", label: "Address: the camera's IP address, its rtsp:// stream, or camera:0 for a webcam", placeholder: "192.168.1.30" },
  { name: "username", label: "User name", placeholder: "admin", optional: true },
  { name: "password", label: "Password", optional: true },
];

/** The ID of the camera that is being changed, or empty for a new one. */
let cameraID = "";

/** @param {CameraSettings} [camera] */
export async function openCameraForm(camera) {
  showSecretFields(connection, await callAPI("settings"), fields, camera !== undefined);
  [cameraID, name.value, rotate.value, error.textContent] = [camera?.id ?? "", camera?.name ?? "", String(camera?.rotate ?? 0), ""];
  getElement("h2", "camera-title").textContent = camera ? `Camera: ${camera.name}` : "Add a camera";
  result.replaceChildren();
  openDialog(dialog);
}

const readChange = () => ({ name: name.value, rotate: Number(rotate.value), connection: readSecretFields(connection, cameraID !== "") });

getElement("button", "camera-test").onclick = createHandler(async () => {
  const change = readChange();
  result.replaceChildren(createElement("p", "quiet", "Connecting…"));
  /** @type {Probe} */
  const { size, fps, outline, advice } = await sendJSON("POST", `settings/connection-test?id=${cameraID}`, change).finally(() => result.replaceChildren());
  const stage = new Stage();
  stage.setSize(size);
  stage.outline.src = `data:image/png;base64,${outline}`;
  result.replaceChildren(
    createElement("p", "success", `The camera works: ${size.join("×")}, ${Math.round(fps)} pictures a second.`),
    ...advice.map((text) => createElement("p", "problem", text)), stage.element,
    createElement("p", "quiet", "For privacy, stance shows only the straight edges of the room."));
  result.scrollIntoView({ block: "nearest" });
}, error);

form.onsubmit = createHandler(async () => {
  await (cameraID ? sendJSON("PUT", `settings/cameras/${cameraID}`, readChange()) : sendJSON("POST", "settings/cameras", readChange()));
  dialog.close();
}, error);

dialog.addEventListener("close", () => dialog.open || connection.replaceChildren());
