// The chart of one room's day or week, in the care states of the live view.

import { callAPI, retryDelay } from "./api.js";
import { setOptions, setStateColor, getElement, createElement, formatPercent, getErrorMessage } from "./dom.js";
import { formatTime, formatDay, formatDuration, getStartOfDay, stateNames } from "./format.js";

const room = getElement("select", "activity-camera"), span = getElement("select", "activity-span"), error = getElement("p", "activity-error");
const barSeconds = 1800, refreshInterval = 30_000;

/** From the start of a bar to its end. What is left of the bar is time when the room could not be seen. */
const states = ["on_floor", "up", "sitting", "in_bed", "lying", "not_visible"];

/**
 * The care state for each key of the time that earlier releases recorded. They did not tell a bed from the floor.
 * @type {Record<string, string | undefined>}
 */
const stateByPosture = { sitting: "sitting", lying: "lying", empty: "not_visible" };

/** @type {Camera[]} */
let cameras = [];
let daysAgo = 0, generation = 0, timer = 0;

/** @param {Camera[]} current */
export function updateActivity(current) {
  const listNames = () => JSON.stringify(cameras.map(({ key, name }) => [key, name])), before = listNames();
  cameras = current;
  room.hidden = cameras.length < 2;
  getElement("section", "activity").hidden = cameras.length === 0;
  setOptions(room, cameras.map(({ name, id }) => [name, id]));
  if (listNames() !== before) loadActivity();
}

async function loadActivity() {
  const camera = cameras.find(({ id }) => id === room.value), dayCount = Number(span.value), requested = ++generation;
  clearTimeout(timer);
  if (document.hidden || !camera) return;
  const to = getStartOfDay(new Date(), 1 - daysAgo), from = getStartOfDay(to, -dayCount), range = `from=${from.toJSON()}&to=${to.toJSON()}`;
  getElement("span", "day").textContent = dayCount === 1 ? formatDay(from) : `From ${formatDay(from)}`;
  getElement("button", "day-after").disabled = daysAgo === 0;
  /** @type {ActivityBucket[]} */
  let buckets = [];
  /** @type {ServiceEvent[]} */
  let exits = [];
  let failure = "";
  try {
    [buckets, exits] = await Promise.all([callAPI(`activity?${range}`), callAPI(`events?type=left_bed&limit=1000&camera=${camera.id}&${range}`)]);
  } catch (cause) {
    failure = `The chart could not be loaded. ${getErrorMessage(cause)} Trying again…`;
  }
  if (requested !== generation) return;
  timer = setTimeout(loadActivity, failure ? retryDelay : refreshInterval);
  buckets = buckets.filter((bucket) => bucket.camera === camera.name);
  error.textContent = failure;
  getElement("div", "day-chart").hidden = failure !== "" || dayCount > 1;
  getElement("table", "week").hidden = failure !== "" || dayCount === 1;
  if (dayCount === 1) drawDay(buckets, from, to);
  else drawWeek(buckets, exits, from);
  showTotals(buckets, failure ? "" : "The room was not watched in this time.");
}

/**
 * @param {Record<string, number>[]} records
 * @param {(key: string) => string} [mapKey]
 */
function sumRecords(records, mapKey = (key) => key) {
  /** @type {Record<string, number>} */
  const sums = {};
  for (const [key, seconds] of records.flatMap(Object.entries)) sums[mapKey(key)] = (sums[mapKey(key)] ?? 0) + seconds;
  return sums;
}

/** @param {ActivityBucket[]} buckets */
const sumStates = (buckets) =>
  sumRecords(buckets.map(({ care, seconds }) => (Object.keys(care).length ? care : sumRecords([seconds], (key) => stateByPosture[key] ?? "up"))));

/**
 * @param {Record<string, number>} sums
 * @param {string} key
 */
const formatTotal = (sums, key) => `${stateNames[key]} ${formatDuration(sums[key])}`;

/**
 * @param {ActivityBucket[]} buckets
 * @param {string} emptyText
 */
function showTotals(buckets, emptyText) {
  const sums = sumStates(buckets), postureSums = sumRecords(buckets.map((bucket) => bucket.seconds));
  const items = states.filter((state) => sums[state]).map((state) => setStateColor(state, createElement("li", "dotted", formatTotal(sums, state))));
  getElement("ul", "totals").replaceChildren(...(items.length ? items : [createElement("li", "", emptyText)]));
  const postures = ["standing", "sitting", "squatting", "lying", "moving", "unknown"].filter((posture) => postureSums[posture]);
  getElement("p", "postures").textContent = postures.length ? `By posture: ${postures.map((posture) => formatTotal(postureSums, posture)).join(" · ")}` : "";
}

/**
 * @param {string} time
 * @param {Date | number} from
 * @param {Date | number} to
 */
const isWithin = (time, from, to) => Date.parse(time) >= +from && Date.parse(time) < +to;

/**
 * @param {Record<string, number>} sums
 * @param {number} wholeSeconds
 */
function createBar(sums, wholeSeconds) {
  return createElement("div", "bar-stack", ...states.filter((state) => sums[state]).map((state) => {
    const part = setStateColor(state, createElement("span", ""));
    part.style.flexBasis = `max(1px, ${formatPercent(sums[state] / wholeSeconds)})`;
    return part;
  }));
}

/**
 * @param {ActivityBucket[]} buckets
 * @param {Date} from
 * @param {Date} to which is 23 or 25 hours later when the clocks change
 */
function drawDay(buckets, from, to) {
  const bars = [];
  for (let start = +from; start < +to; start += 1000 * barSeconds) {
    const end = start + 1000 * barSeconds, sums = sumStates(buckets.filter((bucket) => isWithin(bucket.start, start, end)));
    const watchedSeconds = Object.values(sums).reduce((sum, seconds) => sum + seconds, 0);
    const bar = createBar(sums, Date.now() < end ? watchedSeconds : barSeconds); // the present bar is not over yet
    bar.title = [formatTime(new Date(start)), ...Object.keys(sums).map((state) => formatTotal(sums, state))].join("\n");
    bars.push(bar);
  }
  getElement("div", "bars").replaceChildren(...bars);
  getElement("div", "hours").replaceChildren(...[0, 6, 12, 18].map((hour) => {
    const time = new Date(from).setHours(hour), label = createElement("span", "", formatTime(new Date(time)));
    label.style.left = formatPercent((time - +from) / (+to - +from));
    return label;
  }));
}

/** @param {number} seconds */
const formatShortDuration = (seconds) => (seconds < 3600 ? `${Math.ceil(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`);

/**
 * @param {ActivityBucket[]} buckets
 * @param {ServiceEvent[]} exits
 * @param {Date} from
 */
function drawWeek(buckets, exits, from) {
  getElement("tbody", "week-days").replaceChildren(...Array.from({ length: 7 }, (_, day) => {
    const start = getStartOfDay(from, day), end = getStartOfDay(start, 1), ofDay = buckets.filter((bucket) => isWithin(bucket.start, start, end));
    const sums = sumStates(ofDay), exitCount = exits.filter((exit) => isWithin(exit.time, start, end)).length;
    const hasCare = ofDay.some((bucket) => Object.keys(bucket.care).length); // without it, zero would be a guess
    const cells = [...["in_bed", "up", "sitting"].map((state) => (sums[state] ? formatShortDuration(sums[state]) : "–")), hasCare ? String(exitCount) : "–"];
    const barCell = Object.assign(createElement("td", "", createBar(sums, (+end - +start) / 1000)), { colSpan: 5 });
    return [
      createElement("tr", "day", createElement("th", "", start.toLocaleDateString([], { weekday: "short", day: "numeric" })), ...cells.map((text) => createElement("td", "", text))),
      Object.assign(createElement("tr", "", barCell), { ariaHidden: "true" }),
    ];
  }).flat());
}

/** @param {number} direction */
const createPageHandler = (direction) => () => {
  daysAgo = Math.max(daysAgo + direction * Number(span.value), 0);
  loadActivity();
};

getElement("button", "day-before").onclick = createPageHandler(1);
getElement("button", "day-after").onclick = createPageHandler(-1);
room.onchange = span.onchange = loadActivity;
document.addEventListener("visibilitychange", loadActivity);
