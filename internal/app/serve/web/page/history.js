// The list of events, its filters, and the link that exports the filtered rows.

import { callAPI, retryDelay } from "./api.js";
import { createButton, setOptions, setStateColor, getElement, createElement, getErrorMessage, renderIfChanged } from "./dom.js";
import { canBeFalse, markFalseAlarm } from "./remedy.js";
import { hasReplay, showReplay } from "./replay.js";
import { formatTime, formatDay, getCameraKey, getStartOfDay, timeZone } from "./format.js";

const typeFilter = getElement("select", "history-type"), cameraFilter = getElement("select", "history-camera");
const older = getElement("button", "older"), note = getElement("p", "history-note"), error = getElement("p", "history-error");
const pageSize = 50;

/**
 * The types of event under "All alerts", each with the state whose color it takes.
 * @type {Record<string, string | undefined>}
 */
const alertColors = {
  fall: "on_floor", down: "on_floor", inactive: "on_floor", not_returned: "on_floor", escalated: "on_floor", offline: "warning", left_bed: "warning",
  recovered: "up", active: "up", online: "up", back_in_bed: "in_bed", acknowledged: "sitting", false_alarm: "sitting", test: "sitting",
};

/** @type {ServiceEvent[]} newest first */
let events = [];
/** @type {Camera[]} */
let cameras = [];
/** The IDs of the alerts that are known to have been marked as false. */
const falseAlarms = new Set();
let limit = pageSize, isLoaded = false, retryTimer = 0;
/** Incremented on each reload, so that responses to earlier requests are discarded. */
let generation = 0;

function readFilters() {
  const readDate = (/** @type {string} */ id, /** @type {number} */ days) => {
    const { value } = getElement("input", id);
    return value && getStartOfDay(new Date(`${value}T12:00`), days).toJSON();
  };
  const type = typeFilter.value === "alerts" ? Object.keys(alertColors).join() : typeFilter.value;
  return { type, camera: cameraFilter.value, from: readDate("history-from", 0) ?? "", to: readDate("history-to", 1) ?? "" };
}

export function reloadHistory() {
  [events, limit, isLoaded, older.hidden] = [[], pageSize, false, true];
  generation++;
  getElement("a", "csv").href = `api/events.csv?${new URLSearchParams({ ...readFilters(), time_zone: timeZone })}`;
  showHistory();
  loadPage(0);
}

/** @param {number} before an event's ID, or 0 */
async function loadPage(before) {
  const requested = generation;
  clearTimeout(retryTimer);
  try {
    /** @type {ServiceEvent[]} */
    const page = await callAPI(`events?limit=${pageSize}&before=${before}&${new URLSearchParams(readFilters())}`);
    if (requested !== generation) return;
    [isLoaded, older.hidden, error.textContent] = [true, page.length < pageSize, ""];
    mergeEvents(page);
  } catch (failure) {
    if (requested !== generation) return;
    error.textContent = `The history is incomplete. ${getErrorMessage(failure)} Trying again…`;
    retryTimer = setTimeout(() => loadPage(before), retryDelay);
  }
}

/** @param {ServiceEvent} event */
export function addEvent(event) {
  const { type, camera, from, to } = readFilters(), time = Date.parse(event.time);
  const isSelected = (!type || type.split(",").includes(event.type)) && !(time < Date.parse(from)) && !(time >= Date.parse(to))
    && (!camera || cameras.find(({ id }) => id === camera)?.key === getCameraKey(event));
  if (event.type === "false_alarm") falseAlarms.add(event.alert);
  mergeEvents(isSelected ? [event] : []);
}

/** @param {ServiceEvent[]} more */
function mergeEvents(more) {
  for (const event of more) if (event.type === "false_alarm") falseAlarms.add(event.alert);
  events = [...new Map([...events, ...more].map((event) => [event.id, event])).values()].sort((a, b) => b.id - a.id);
  if (events.splice(limit).length) older.hidden = false;
  showHistory();
}

/** @param {Camera[]} current */
export function updateHistory(current) {
  const wasRemoved = cameras.some(({ key }) => !current.some((camera) => camera.key === key));
  cameras = current;
  setOptions(cameraFilter, [["All cameras", ""], ...cameras.map(({ name, id }) => /** @type {[string, string]} */ ([name, id]))]);
  if (wasRemoved) reloadHistory(); // the demo's events are deleted with it
  else showHistory();
}

function showHistory() {
  const days = events.map((event) => formatDay(new Date(event.time)));
  note.textContent = isLoaded && !events.length ? "There are no such events." : "";
  renderIfChanged(getElement("ol", "events"), [events.map((event) => event.id), days, falseAlarms.size], () =>
    events.flatMap((event, i) => [days[i] === days[i - 1] ? "" : createElement("li", "date", days[i]), createEventRow(event)]));
}

/** @param {ServiceEvent} event */
function createEventRow(event) {
  const item = String(event.id), isFalse = falseAlarms.has(event.id);
  const time = createElement("time", "", formatTime(new Date(event.time)), isFalse ? " · false alarm" : "");
  const buttons = [
    hasReplay(event) ? createButton("Replay", () => showReplay(event), item) : "",
    canBeFalse(event) && !isFalse ? createButton("False alarm", () => markFalseAlarm(event), item) : "",
  ].filter(Boolean);
  const text = createElement("div", "", event.message, time, buttons.length ? createElement("div", "row", ...buttons) : "");
  return setStateColor(alertColors[event.type] ?? "unknown", createElement("li", "event dotted", text));
}

getElement("form", "history-filters").onchange = reloadHistory;
older.onclick = () => {
  limit = events.length + pageSize;
  loadPage(events.at(-1)?.id ?? 0);
};
