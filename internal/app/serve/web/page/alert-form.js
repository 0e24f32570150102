// The settings of night alerts, inactivity and escalation.

import { sendJSON } from "./api.js";
import { createHandler, getElement, setOptions } from "./dom.js";
import { formatDuration, timeZone } from "./format.js";

const form = getElement("form", "alert-form"), result = getElement("p", "alert-result");
const from = getElement("input", "night-from"), until = getElement("input", "night-until"), leftBed = getElement("input", "left-bed");
const returnWithin = getElement("select", "return-within"), inactiveAfter = getElement("select", "inactive-after");
const escalateAfter = getElement("select", "escalate-after");

/** The hours keep their time zone until they are changed, since a relative may look at the page from abroad. */
let nightTimeZone = "";

/**
 * @param {HTMLSelectElement} select
 * @param {number[]} minutes the choices, where 0 is never
 * @param {number} seconds the current value
 */
function showDurations(select, minutes, seconds) {
  const choices = [...new Set([...minutes.map((n) => 60 * n), seconds])].sort((a, b) => a - b);
  setOptions(select, choices.map((n) => [n ? formatDuration(n) : "Never", String(n)]));
  select.value = String(seconds);
}

/** @param {Settings} settings */
export function showAlertSettings({ alerts, fixed_alerts: fixed }) {
  [from.value, until.value, leftBed.checked, nightTimeZone] = [alerts.night_from, alerts.night_until, alerts.left_bed, alerts.time_zone || timeZone];
  showDurations(returnWithin, [0, 5, 10, 15, 20, 30, 60], alerts.return_within);
  showDurations(inactiveAfter, [0, 240, 480, 720, 1440], alerts.inactive_after);
  showDurations(escalateAfter, [1, 2, 5, 10, 15, 30], alerts.escalate_after);
  [getElement("fieldset", "night").disabled, inactiveAfter.disabled, escalateAfter.disabled] = [fixed.night, fixed.inactive_after, fixed.escalate_after];
  getElement("p", "alert-fixed").hidden = !Object.values(fixed).includes(true);
  result.textContent = "";
}

from.onchange = until.onchange = () => (nightTimeZone = timeZone);
form.oninput = () => (result.textContent = "Not saved yet.");

form.onsubmit = createHandler(async () => {
  /** @type {AlertSettings} */
  const alerts = {
    night_from: from.value, night_until: until.value, time_zone: nightTimeZone, left_bed: leftBed.checked,
    return_within: Number(returnWithin.value), inactive_after: Number(inactiveAfter.value), escalate_after: Number(escalateAfter.value),
  };
  await sendJSON("PUT", "settings/alerts", alerts);
  result.textContent = `Saved. The night follows the clock in ${nightTimeZone}.`;
}, getElement("p", "alert-error"));
