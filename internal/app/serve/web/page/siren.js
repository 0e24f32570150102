// The sounds of alerts. Browsers keep a page silent until it has been used, so a button asks for that.

import { getElement } from "./dom.js";

const audio = new AudioContext();
const updateSoundButton = () => (getElement("button", "sound").hidden = audio.state === "running");
audio.onstatechange = updateSoundButton;
updateSoundButton();
for (const type of ["click", "keydown"]) addEventListener(type, () => audio.resume(), { capture: true });

/** Each is tones, in Hz, and silence up to its period. The audio thread loops it, as a background tab's timers are slowed. */
const sounds = {
  siren: { pitches: [880, 660, 880, 660], periodSeconds: 2 },
  chime: { pitches: [523, 392], periodSeconds: 8 },
};

/** @typedef {keyof typeof sounds} Sound */

/**
 * @param {Sound} sound
 * @param {boolean} loop
 */
export function playSound(sound, loop) {
  const toneSeconds = 0.3, { pitches, periodSeconds } = sounds[sound], { sampleRate } = audio;
  const buffer = audio.createBuffer(1, periodSeconds * sampleRate, sampleRate);
  buffer.copyToChannel(buffer.getChannelData(0).map((_, i) => {
    const t = i / sampleRate, pitch = pitches[Math.floor(t / toneSeconds)];
    return pitch ? Math.abs(Math.sin(Math.PI * t / toneSeconds)) ** 0.3 * Math.tanh(3 * Math.sin(2 * Math.PI * pitch * t)) : 0;
  }), 0);
  const source = new AudioBufferSourceNode(audio, { buffer, loop });
  source.connect(audio.destination);
  source.start();
  return source;
}

/** @type {{sound: Sound, source: AudioBufferSourceNode} | undefined} */
let playing;

/** @param {Sound | undefined} sound the one to repeat, or none */
export function setSound(sound) {
  if (sound === playing?.sound) return;
  playing?.source.stop();
  playing = sound && { sound, source: playSound(sound, true) };
}
