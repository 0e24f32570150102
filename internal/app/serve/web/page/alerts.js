// The banners: open alerts, a lost connection, and the service's problems.

import { HTTPError, post } from "./api.js";
import { isDialogOpen } from "./dialogs.js";
import { createButton, getElement, createElement, renderIfChanged } from "./dom.js";
import { canBeFalse, markFalseAlarm } from "./remedy.js";
import { hasReplay, showReplay } from "./replay.js";
import { setSound } from "./siren.js";
import { formatTime, formatDay, formatDuration } from "./format.js";

/**
 * An alarm is an urgent alert about a person. The other alerts are notices.
 * @param {ServiceEvent} alert
 */
export const isAlarm = (alert) => alert.type !== "offline" && alert.type !== "left_bed";

/** Milliseconds without a connection before the page sounds, which lets a restart of stance pass in silence. */
const lostSoundDelay = 5000;

/** @type {ServiceEvent[]} */
let shownAlerts = [];
let connectionProblem = "", isLostSoundOn = false, lostSoundTimer = 0;

function updateSoundAndTitle() {
  setSound(shownAlerts.some(isAlarm) ? "siren" : shownAlerts.length || isLostSoundOn ? "chime" : undefined);
  const warning = shownAlerts[0]?.title ?? (connectionProblem && "Not connected");
  document.title = warning ? `⚠ ${warning}` : "stance";
}

/** @param {Pick<Status, "alerts" | "time" | "demo">} status */
export function showAlerts({ alerts, time, demo }) {
  // Oldest first, so that a new alert does not move a button under a finger. The demo must not interrupt the set-up.
  shownAlerts = demo && isDialogOpen() ? [] : [...alerts.filter(isAlarm), ...alerts.filter((alert) => !isAlarm(alert))];
  const banners = getElement("div", "alerts");
  renderIfChanged(banners, shownAlerts, () => shownAlerts.map(createBanner));
  banners.querySelectorAll(".age").forEach((age, i) => {
    const when = new Date(shownAlerts[i].time), seconds = (Date.parse(time) - +when) / 1000;
    age.textContent = [...(shownAlerts[i].zones ?? []), `${formatDay(when)}, ${formatTime(when)}`, `${formatDuration(seconds)} ago`].join(" · ");
  });
  updateSoundAndTitle();
}

/** @param {ServiceEvent} alert */
function createBanner(alert) {
  const age = createElement("p", "age"), item = String(alert.id);
  age.ariaLive = "off";
  return createElement("section", isAlarm(alert) ? "alert loud" : "alert",
    createElement("div", "", createElement("h2", "", alert.title), createElement("p", "message", alert.message), age),
    hasReplay(alert) ? createButton("Replay", () => showReplay(alert), item) : "",
    canBeFalse(alert) ? createButton("False alarm", () => markFalseAlarm(alert), item) : "",
    createButton("Acknowledge", () => acknowledgeAlert(alert), item));
}

/** @param {ServiceEvent} alert */
async function acknowledgeAlert(alert) {
  await post(`alerts/${alert.id}/acknowledge`).catch((error) => {
    if (!(error instanceof HTTPError && error.status === 404)) throw error; // 404: it has ended already
  });
}

/** @param {string} problem empty while the page is connected */
export function showConnection(problem) {
  if (problem && !connectionProblem) lostSoundTimer = setTimeout(() => setLostSound(true), lostSoundDelay);
  if (!problem) clearTimeout(lostSoundTimer);
  connectionProblem = problem;
  setLostSound(isLostSoundOn && problem !== "");
}

/** @param {boolean} on */
function setLostSound(on) {
  isLostSoundOn = on;
  renderIfChanged(getElement("div", "connection"), [connectionProblem, on], () => [
    connectionProblem && createElement("section", "problem bar", createElement("p", "", connectionProblem),
      on ? createButton("Silence", () => setLostSound(false)) : ""),
  ]);
  updateSoundAndTitle();
}

/** @param {string[]} problems */
export function showProblems(problems) {
  renderIfChanged(getElement("div", "problems"), problems, () => problems.map((problem) => createElement("p", "problem", problem)));
}
