// Logs in, then dispatches the stream's messages to the page's modules.

import { updateActivity } from "./activity.js";
import { showAlerts, showConnection, showProblems } from "./alerts.js";
import { callAPI, openStream, needsLogin, retryDelay } from "./api.js";
import { isOnFloor, showCameras, showView } from "./cameras.js";
import { closeDialogs } from "./dialogs.js";
import { getElement } from "./dom.js";
import { showGuide } from "./guide.js";
import { addEvent, reloadHistory, updateHistory } from "./history.js";
import { updateSettings } from "./settings.js";
import { formatCount } from "./format.js";

const form = getElement("form", "login"), app = getElement("div", "app"), summary = getElement("p", "summary");
const unreachable = "stance cannot be reached, so a new alert would not show here. Trying again…";

/** @type {Status | undefined} */
let latest;
let isStreamOpen = false, isLoggedOut = false, loginTimer = 0;

/** @param {Status} status */
function showStatus(status) {
  if (latest && latest.version !== status.version) location.reload();
  [latest, isLoggedOut, form.hidden, app.hidden] = [status, false, true, false];
  showConnection("");
  showAlerts(status);
  showProblems(status.problems);
  showCameras(status.cameras, status.alerts);
  showGuide(status);
  updateHistory(status.cameras);
  updateActivity(status.cameras);
  updateSettings(status);
  summary.textContent = summarizeStatus(status);
}

/** @param {Status} status */
function summarizeStatus({ cameras, alerts }) {
  const online = cameras.filter((camera) => camera.online), personCount = online.flatMap((camera) => camera.people).length;
  const all = formatCount(cameras.length, "camera", "cameras");
  const watching = online.length === cameras.length ? `${all} watching` : `${online.length} of ${all} watching`;
  if (alerts.some(isOnFloor)) return `Someone may be on the floor · ${watching}`;
  return online.length ? `${personCount ? formatCount(personCount, "person", "people") : "Nobody"} in view · ${watching}` : watching;
}

/** Marks the camera states as stale. Open alerts remain visible. */
function showDisconnected() {
  if (isLoggedOut) return;
  const problem = "This page has lost its connection";
  summary.textContent = "Not connected";
  showConnection(unreachable);
  showCameras(latest?.cameras.map((camera) => ({ ...camera, online: false, people: null, problem })) ?? [], latest?.alerts ?? []);
}

/** Does not reload, which would lose the permission to sound. */
function showLoggedOut() {
  [isLoggedOut, form.hidden, app.hidden] = [true, false, true];
  closeDialogs();
  showAlerts({ alerts: [], time: "" });
  showConnection("This page has been logged out, so a new alert would not show here.");
}

/** @param {string | null} credential the token or a link's code, or null to rely on an earlier login */
async function logIn(credential) {
  clearTimeout(loginTimer);
  /** @type {HeadersInit} */
  const headers = credential ? { Authorization: `Bearer ${credential.replace(/[^ -~]/g, "?")}` } : {}; // a header is ASCII
  try {
    await callAPI("login", { method: "POST", headers });
  } catch (error) {
    if (needsLogin(error)) {
      form.hidden = false;
      getElement("p", "login-error").textContent = credential && describeRejection(credential);
      if (!isLoggedOut) showConnection("");
    } else {
      showConnection(unreachable);
      loginTimer = setTimeout(() => logIn(credential), retryDelay);
    }
    return;
  }
  if (!isStreamOpen) openStream({ open: reloadHistory, status: showStatus, event: addEvent, view: showView, lost: showDisconnected, loggedOut: showLoggedOut });
  [isStreamOpen, form.hidden] = [true, true];
}

/** @param {string} credential */
const describeRejection = (credential) => /^\w+-\w{8}-\w{32}$/.test(credential)
  ? "This link has been used or has expired. Get a new one from Settings on a logged-in device, or run: stance login-link"
  : "That is not the token.";

/** @param {string} link */
function parseToken(link) {
  const parameters = new URLSearchParams(link.split("#")[1]);
  return parameters.get("code") ?? parameters.get("token");
}

function logInFromLink() {
  const token = parseToken(location.hash);
  history.replaceState(null, "", location.pathname); // keeps the secret out of the address bar and bookmarks
  logIn(token);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = getElement("input", "token").value.trim();
  logIn(parseToken(typed) ?? typed);
});
addEventListener("hashchange", logInFromLink);
logInFromLink();
