// Formatting of times, counts and states.

/** @param {Date} time */
export const formatTime = (time) => time.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });

/**
 * The start of a day, counted from that of time.
 * @param {Date} time
 */
export const getStartOfDay = (time, days = 0) => new Date(time.getFullYear(), time.getMonth(), time.getDate() + days);

/** @param {Date} time */
export function formatDay(time) {
  const isToday = (/** @type {number} */ days) => +getStartOfDay(time, days) === +getStartOfDay(new Date());
  if (isToday(0)) return "Today";
  if (isToday(1)) return "Yesterday";
  return time.toLocaleDateString([], { weekday: "short", day: "numeric", month: "short" });
}

/** @param {number} seconds */
export function formatDuration(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes < 1) return `${Math.max(Math.floor(seconds), 0)} s`;
  if (minutes < 20 && seconds % 60 >= 1) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  if (minutes < 60) return `${minutes} min`;
  return minutes % 60 ? `${Math.floor(minutes / 60)} h ${minutes % 60} min` : `${minutes / 60} h`;
}

/**
 * @param {number} n
 * @param {string} one
 * @param {string} many
 */
export const formatCount = (n, one, many) => `${n} ${n === 1 ? one : many}`;

/** @param {string} clause a message of the service */
export const formatSentence = (clause) => `${clause[0].toUpperCase()}${clause.slice(1)}.`.replace(/^(Stance|Ffmpeg)/, (name) => name.toLowerCase());

/**
 * The care states, and then the postures.
 * @type {Record<string, string>}
 */
export const stateNames = {
  up: "Up and about", sitting: "Sitting", in_bed: "In bed", on_floor: "On the floor", not_visible: "Not visible",
  standing: "Standing", squatting: "Squatting", lying: "Lying", unknown: "Unclear", moving: "Moving",
};

/** @param {Person} person who has no care state in the replays of earlier releases */
export const getState = (person) => person.care ?? (person.fallen ? "on_floor" : person.posture);

/** @param {ServiceEvent} event */
export const getCameraKey = (event) => event.camera_key ?? event.camera;

export const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
