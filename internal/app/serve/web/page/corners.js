// The corners of a polygon, placed by tapping and moved by dragging or with the arrow keys.

import { createElement, formatPercent } from "./dom.js";

/** Within this fraction of the picture, a corner snaps to the edge. An arrow key moves it as far. */
const step = 0.015;

/** In CSS pixels: a shorter movement is a tap, and a tap this near a corner is a repeat of it. */
const tapRadius = 5;

/** @param {number} fraction */
const snap = (fraction) => (fraction < step ? 0 : fraction > 1 - step ? 1 : Math.round(fraction * 1000) / 1000);

/** @type {Record<string, Point | undefined>} */
const arrows = { ArrowLeft: [-step, 0], ArrowRight: [step, 0], ArrowUp: [0, -step], ArrowDown: [0, step] };

/** @type {Point[]} */
const defaultSquare = [[0.35, 0.35], [0.65, 0.35], [0.65, 0.65], [0.35, 0.65]];

export class Corners {
  element = createElement("div", "corners");
  /** @type {Point[]} */
  points = [];
  #wasDragged = false;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.element.addEventListener("pointerdown", () => (this.#wasDragged = false));
    // A tap on a handle adds a corner too, or the handles would cover the whole of a small zone.
    this.element.onclick = (event) => {
      const point = this.#getPoint(event), { width, height } = this.element.getBoundingClientRect();
      const isRepeat = this.points.some(([x, y]) => Math.hypot((x - point[0]) * width, (y - point[1]) * height) < tapRadius);
      if (event.detail > 0 && !this.#wasDragged && !isRepeat) this.setPoints([...this.points, point]);
    };
  }

  /** @param {Point[]} points */
  setPoints(points) {
    this.points = points;
    this.element.replaceChildren(...points.map((_, i) => this.#createHandle(i)));
    this.#onChange();
  }

  /** Adds the next corner of a square, or later one on the closing edge, and gives it the focus. */
  addByKeyboard() {
    const first = this.points[0], last = this.points[this.points.length - 1];
    this.setPoints([...this.points, defaultSquare[this.points.length] ?? [snap((first[0] + last[0]) / 2), snap((first[1] + last[1]) / 2)]]);
    /** @type {HTMLElement} */ (this.element.lastElementChild).focus();
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  #getPoint(event) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return [snap((event.clientX - left) / width), snap((event.clientY - top) / height)];
  }

  /** @param {number} i */
  #createHandle(i) {
    const handle = createElement("button", "");
    const position = () => Object.assign(handle.style, { left: formatPercent(this.points[i][0]), top: formatPercent(this.points[i][1]) });
    const move = (/** @type {Point} */ to) => {
      this.points[i] = to;
      position();
      this.#onChange();
    };
    let start = { clientX: 0, clientY: 0 };
    handle.ariaLabel = `Corner ${i + 1}`;
    handle.onpointerdown = (event) => {
      start = event;
      handle.setPointerCapture(event.pointerId);
    };
    handle.onpointermove = (event) => {
      if (!handle.hasPointerCapture(event.pointerId)) return;
      this.#wasDragged ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > tapRadius;
      if (this.#wasDragged) move(this.#getPoint(event));
    };
    handle.onkeydown = (event) => {
      const by = arrows[event.key], [x, y] = this.points[i];
      if (!by) return;
      event.preventDefault();
      move([snap(x + by[0]), snap(y + by[1])]);
    };
    position();
    return handle;
  }
}
