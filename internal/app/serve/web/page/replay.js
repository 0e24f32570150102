// Playback of the frames around a fall.

import { callAPI } from "./api.js";
import { openDialog } from "./dialogs.js";
import { getElement } from "./dom.js";
import { Stage } from "./stage.js";
import { formatTime, formatDay } from "./format.js";

const dialog = getElement("dialog", "replay"), slider = getElement("input", "replay-time"), play = getElement("button", "replay-play");

/** Seconds for which the last frame stays before the replay starts again. */
const endPauseSeconds = 1.5;

/** @param {ServiceEvent} event */
export const hasReplay = (event) => event.type === "fall" || (event.type === "down" && event.alert === event.id);

/** @param {ServiceEvent} event */
export async function showReplay(event) {
  /** @type {Replay} */
  const replay = await callAPI(`events/${event.id}/replay`);
  const stage = new Stage(), when = new Date(event.time);
  if (replay.outline) stage.outline.src = `data:image/png;base64,${replay.outline}`;
  stage.showZones(replay.zones);
  getElement("div", "replay-stage").replaceChildren(stage.element);
  getElement("h2", "replay-title").textContent = `${event.title} · ${formatDay(when)}, ${formatTime(when)}`;
  openDialog(dialog);
  playReplay(replay, stage);
}

/**
 * @param {Replay} replay
 * @param {Stage} stage
 */
function playReplay({ at, frames }, stage) {
  const first = frames[0].time, last = frames[frames.length - 1].time;
  let time = first, playing = true, before = performance.now();
  /** @type {View | undefined} */
  let shown;
  Object.assign(slider, { min: first, max: last });
  slider.oninput = () => ([time, playing] = [slider.valueAsNumber, false]);
  play.onclick = () => (playing = !playing);

  requestAnimationFrame(function draw(now) {
    if (!dialog.open || !stage.element.isConnected) return;
    if (playing) time = time > last + endPauseSeconds ? first : time + Math.max(now - before, 0) / 1000;
    before = now;
    slider.valueAsNumber = time;
    play.textContent = playing ? "Pause" : "Play";
    const frame = frames.findLast((f) => f.time <= time) ?? frames[0];
    if (frame !== shown) {
      shown = frame;
      stage.showView(frame);
      if (frame.picture) stage.picture.src = `data:image/jpeg;base64,${frame.picture}`;
      getElement("output", "replay-clock").value = `${(frame.time - at).toFixed(1)} s`;
    }
    requestAnimationFrame(draw);
  });
}
