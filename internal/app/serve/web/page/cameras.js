// The live views.

import { createButton, setStateColor, getElement, createElement, renderIfChanged } from "./dom.js";
import { Stage } from "./stage.js";
import { formatSentence, getCameraKey, getState, stateNames } from "./format.js";
import { editZones } from "./zones.js";

/** Milliseconds between fetches of the room's outline, and of the picture where the owner allows it. */
const outlineInterval = 10_000, pictureInterval = 150, retryInterval = 1000;

class Card {
  stage = new Stage();
  #notice = createElement("div", "notice");
  #people = createElement("ul", "people");
  #onScreen = false;
  /** @type {View | undefined} */
  #view;
  /** @type {Stage | undefined} the one in a dialog */
  #copy;

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
    this.stage.layers.append(this.#notice);
    const zones = createButton("Zones", () => openZones(camera.id), camera.id);
    const caption = createElement("div", "heading", createElement("div", "", createElement("h2", "", camera.name), this.#people), zones);
    this.element = createElement("article", "card camera", this.stage.element, caption);
    new IntersectionObserver((changes) => {
      this.#onScreen = changes[changes.length - 1].isIntersecting;
      if (this.#view) this.showView(this.#view);
    }).observe(this.stage.element);
    if (camera.pixels) this.#pollImage("picture", "picture.jpg", pictureInterval);
    else this.#pollImage("outline", "outline.png", outlineInterval);
  }

  /**
   * @param {"outline" | "picture"} layer
   * @param {string} file
   * @param {number} interval
   */
  async #pollImage(layer, file, interval) {
    const image = this.stage[layer];
    const isVisible = () => this.camera.online && (this.#onScreen || this.#isCopyShown) && !document.hidden;
    do {
      let wait = pictureInterval;
      if (isVisible()) {
        const reply = await fetch(`api/cameras/${this.camera.id}/${file}`, { signal: AbortSignal.timeout(outlineInterval) }).catch(() => undefined);
        const blob = reply?.ok ? await reply.blob().catch(() => undefined) : undefined;
        if (blob && isVisible()) {
          URL.revokeObjectURL(image.src);
          image.src = URL.createObjectURL(blob);
          if (this.#copy && this.#isCopyShown) this.#copy[layer].src = image.src;
        }
        wait = blob ? interval : retryInterval;
      }
      await new Promise((resolve) => setTimeout(resolve, wait));
    } while (this.element.isConnected);
  }

  /**
   * @param {Camera} camera
   * @param {boolean} hasFall whether an alert about someone on its floor is open
   */
  showStatus(camera, hasFall) {
    const { online, problem, people } = (this.camera = camera);
    this.stage.showZones(camera.zones);
    if (camera.size) this.stage.setSize(camera.size);
    this.element.classList.toggle("alarmed", hasFall);
    this.#notice.hidden = online;
    renderIfChanged(this.#notice, [problem], () => [createElement("strong", "", problem ? "Unavailable" : "Connecting…"), problem ? formatSentence(problem) : ""]);
    renderIfChanged(this.#people, [people, hasFall], () => {
      const items = people?.map(createPersonItem) ?? [createElement("li", "", "The room cannot be seen")];
      if (hasFall && !people?.some((person) => person.care === "on_floor")) items.unshift(createStateItem("on_floor", "Someone may be on the floor"));
      return items.length ? items : [createStateItem("not_visible", "Not visible · Nobody in view")];
    });
    if (!online) {
      this.#view = undefined;
      this.stage.clear();
    }
  }

  /** @param {View} view */
  showView(view) {
    this.#view = view;
    if (this.#onScreen) this.stage.showView(view);
    if (this.#isCopyShown) this.#copy?.showView(view);
  }

  get #isCopyShown() {
    return Boolean(this.#copy?.element.closest("dialog[open]"));
  }

  copyStage() {
    const copy = (this.#copy = new Stage());
    if (this.camera.size) copy.setSize(this.camera.size);
    if (this.#view) copy.showView(this.#view);
    for (const layer of /** @type {const} */ (["outline", "picture"])) {
      if (this.stage[layer].src) copy[layer].src = this.stage[layer].src;
    }
    return copy;
  }
}

/**
 * @param {string} state
 * @param {string} text
 */
const createStateItem = (state, text) => setStateColor(state, createElement("li", "dotted", text));

/** @param {Person} person */
const createPersonItem = (person) =>
  createStateItem(getState(person), [stateNames[getState(person)], person.pose, ...(person.zones ?? [])].filter(Boolean).join(" · "));

/** @type {Card[]} */
let cards = [];

/** @param {ServiceEvent} alert */
export const isOnFloor = (alert) => alert.type === "fall" || alert.type === "down";

/**
 * @param {Camera[]} cameras
 * @param {ServiceEvent[]} alerts
 */
export function showCameras(cameras, alerts) {
  renderIfChanged(getElement("section", "cameras"), cameras.map((camera) => [camera.key, camera.name, camera.pixels]), () => {
    cards = cameras.map((camera) => new Card(camera));
    return cards.map((card) => card.element);
  });
  cameras.forEach((camera, i) => cards[i].showStatus(camera, alerts.some((alert) => isOnFloor(alert) && getCameraKey(alert) === camera.key)));
}

/** @param {ServiceEvent} event */
export const findCamera = (event) => cards.find((card) => card.camera.key === getCameraKey(event))?.camera;

/**
 * Returns a new stage with the camera's room, which also shows its live views while its dialog is open.
 * @param {string} cameraID
 */
export function copyStage(cameraID) {
  return cards.find((card) => card.camera.id === cameraID)?.copyStage() ?? new Stage();
}

/**
 * @param {string} [cameraID] by default the first camera without a bed or sofa
 * @param {Zone} [zone] to edit
 */
export function openZones(cameraID, zone) {
  const card = cards.find(({ camera }) => (cameraID ? camera.id === cameraID : !camera.zones.some(({ kind }) => kind === "rest"))) ?? cards[0];
  editZones(card.camera, card.copyStage(), zone);
}

/** @param {View} view */
export function showView(view) {
  cards.find((card) => card.camera.id === view.camera)?.showView(view);
}
