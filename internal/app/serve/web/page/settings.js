// The settings: the lists of cameras and destinations, the test alert, the code that logs a phone in, and logging out.

import { showAlertSettings } from "./alert-form.js";
import { callAPI, post, sendJSON } from "./api.js";
import { openCameraForm } from "./camera-form.js";
import { openDestinationForm, services } from "./destination-form.js";
import { openDialog } from "./dialogs.js";
import { createButton, createElement, createHandler, createRow, getElement, getErrorMessage, renderIfChanged } from "./dom.js";
import { formatDay, formatSentence, formatTime } from "./format.js";
import { playSound } from "./siren.js";

const dialog = getElement("dialog", "settings"), destinationList = getElement("ul", "destination-list");
const qr = getElement("img", "qr"), inviteNote = getElement("p", "invite-note");

/** @type {CameraSettings[]} */
let cameras = [];
/** @type {Destination[]} */
let destinations = [];
/** The ID of the test that this page sent since the dialog was opened, or 0. */
let testID = 0;

/**
 * The names of the entries that this page has removed and can restore, by ID.
 * @type {{cameras: Record<string, string>, destinations: Record<string, string>}}
 */
const removedNames = { cameras: {}, destinations: {} };

/** @param {Status} status */
export function updateSettings(status) {
  getElement("span", "version").textContent = `stance ${status.version}`;
  destinations = status.destinations;
  showLists();
}

export async function openSettings() {
  /** @type {Settings} */
  const settings = await callAPI("settings");
  [cameras, testID, qr.hidden, inviteNote.textContent] = [settings.cameras, 0, true, "Whoever scans the code can see and change everything here."];
  showAlertSettings(settings);
  showLists();
  openDialog(dialog);
}

/**
 * @template {{id: string, name: string, fixed: boolean}} Entry
 * @param {HTMLElement} list
 * @param {keyof typeof removedNames} kind
 * @param {Entry[]} entries
 * @param {(entry: Entry) => string} getDetail
 * @param {(entry: Entry) => unknown} edit
 */
function showEntries(list, kind, entries, getDetail, edit) {
  const removed = Object.entries(removedNames[kind]).filter(([id]) => !entries.some((entry) => entry.id === id));
  const change = async (/** @type {string} */ method, /** @type {string} */ path) => {
    ({ cameras } = await sendJSON(method, `settings/${kind}/${path}`));
    showLists();
  };
  const createControls = (/** @type {Entry} */ entry) => (entry.fixed ? [createElement("span", "quiet fixed", "Set in the settings file")] : [
    createButton("Edit", () => edit(entry), entry.id),
    createButton("Remove", () => {
      removedNames[kind][entry.id] = entry.name;
      return change("DELETE", entry.id);
    }, entry.id),
  ]);
  renderIfChanged(list, [entries, removed], () => [
    ...entries.map((entry) => createRow(entry.name, getDetail(entry), ...createControls(entry))),
    ...removed.map(([id, name]) => createRow(name, "Removed", createButton("Undo", () => change("POST", `${id}/restore`), id))),
  ]);
}

function showLists() {
  showEntries(getElement("ul", "camera-list"), "cameras", cameras, (camera) => camera.address, openCameraForm);
  // The outcomes are filled in separately, so that a delivery does not rebuild the buttons.
  const entries = destinations.map(({ id, name, service, escalation, fixed }) => ({ id, name, service, escalation, fixed }));
  showEntries(destinationList, "destinations", entries, ({ service, escalation }) => services[service].title + (escalation ? " · second contact" : ""), openDestinationForm);
  destinations.forEach((destination, i) => {
    const row = destinationList.children[i], [className, text] = describeOutcome(destination);
    const element = row.querySelector(".outcome") ?? row.appendChild(createElement("p", "outcome"));
    if (element.textContent !== text) Object.assign(element, { className: `outcome ${className}`, textContent: text });
  });
  const warning = destinations.length === 0 ? "Alerts go nowhere yet: they sound only while this page is open."
    : destinations.every((destination) => destination.escalation) ? "There are only second contacts, so nobody is told at once." : "";
  getElement("p", "destination-note").textContent = testID && !destinations.length ? `The test reached no phone. ${warning}` : warning;
}

/**
 * @param {Destination} destination
 * @returns {[className: string, text: string]}
 */
function describeOutcome({ last_test: lastTest = 0, last_delivery: lastDelivery, problem }) {
  if (testID && lastTest >= testID) return ["success", "Test delivered."];
  if (problem) return ["error", `Not delivered. ${formatSentence(problem)}`];
  if (testID) return ["", "Sending the test…"];
  if (!lastDelivery) return ["", "Nothing sent since it was set up or stance started."];
  return ["", `Last delivered: ${formatDay(new Date(lastDelivery))}, ${formatTime(new Date(lastDelivery))}.`];
}

export async function sendTestAlert() {
  ({ id: testID } = await post("test"));
  playSound("siren", false);
  showLists();
}

getElement("dialog", "camera-dialog").addEventListener("close", createHandler(async () => {
  ({ cameras } = await callAPI("settings"));
  showLists();
}));
getElement("dialog", "destination-dialog").addEventListener("close", () => (testID = 0)); // a new destination gets no earlier test

getElement("button", "open-settings").onclick = createHandler(openSettings);
getElement("button", "add-camera").onclick = createHandler(openCameraForm);
getElement("button", "add-destination").onclick = createHandler(openDestinationForm);
getElement("button", "test").onclick = createHandler(sendTestAlert);

getElement("button", "invite").onclick = async () => {
  try {
    const code = await callAPI("invite");
    [qr.src, qr.hidden, inviteNote.textContent] = [`data:image/png;base64,${code.qr}`, false, `Point the phone's camera at this. It opens ${code.page}, and works once, within 15 minutes.`];
  } catch (error) {
    inviteNote.textContent = getErrorMessage(error);
  }
};

getElement("button", "logout").onclick = createHandler(async () => {
  await post("logout");
  location.reload();
});
