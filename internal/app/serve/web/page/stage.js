// One camera's picture: the room, its zones, the silhouettes and the skeletons. Live views, replays and the zone editor share it.

import { setStateColor, createElement, formatPercent, renderIfChanged } from "./dom.js";
import { stateNames, getState } from "./format.js";

const svg = "http://www.w3.org/2000/svg";

/** Pairs of COCO keypoints: the shoulders and arms, the torso, the legs, and the nose to each ear. */
const bones = [[5, 6], [5, 7], [7, 9], [6, 8], [8, 10], [5, 11], [6, 12], [11, 12], [11, 13], [13, 15], [12, 14], [14, 16], [0, 3], [0, 4]];
const minKeypointScore = 0.2;

export class Stage {
  outline = createElement("img", "outline");
  picture = createElement("img", "picture");
  #zones = document.createElementNS(svg, "svg");
  #zoneNames = createElement("div", "");
  #canvas = createElement("canvas", "");
  #skeletons = document.createElementNS(svg, "svg");
  #tags = createElement("div", "");
  /** Each layer covers the whole picture. */
  layers = createElement("div", "stage", this.outline, this.picture, this.#zones, this.#zoneNames, this.#canvas, this.#skeletons, this.#tags);
  element = createElement("div", "frame", this.layers);

  constructor() {
    this.outline.alt = this.picture.alt = "";
    this.#zones.setAttribute("viewBox", "0 0 1 1");
    this.#zones.setAttribute("preserveAspectRatio", "none");
  }

  /** @param {Point} size */
  setSize([width, height]) {
    this.layers.style.setProperty("--aspect", String(width / height));
  }

  /** @param {Zone[]} zones */
  showZones(zones) {
    renderIfChanged(this.#zones, zones, () => zones.map(createPolygon));
    renderIfChanged(this.#zoneNames, zones, () => zones.filter((zone) => zone.name).map(createZoneLabel));
  }

  /** @param {View} view */
  showView({ grid: [width, height], figures }) {
    this.setSize([width, height]);
    this.#skeletons.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.#skeletons.replaceChildren(...figures.flatMap(({ keypoints }) => (keypoints ? [createSkeleton(keypoints)] : [])));
    Object.assign(this.#canvas, { width, height }); // which clears it
    const context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    const palette = getComputedStyle(document.documentElement);
    for (const silhouette of figures) {
      const { rects } = silhouette;
      context.fillStyle = palette.getPropertyValue(`--${getState(silhouette)}`);
      for (let i = 0; i < rects.length; i += 4) context.fillRect(rects[i], rects[i + 1], rects[i + 2], rects[i + 3]);
    }
    this.#tags.replaceChildren(...figures.map((silhouette) => {
      const [left, top, boxWidth] = silhouette.box;
      const tag = setStateColor(getState(silhouette), createElement("span", "tag", stateNames[getState(silhouette)]));
      return positionLabel(tag, (left + boxWidth / 2) / width, `max(2px, ${formatPercent(top / height)} - 1.5rem)`);
    }));
  }

  /** Removes the silhouettes and the camera image. */
  clear() {
    this.#canvas.width = 0;
    this.#skeletons.replaceChildren();
    this.#tags.replaceChildren();
    this.picture.removeAttribute("src");
  }
}

/**
 * Centers a label on x, or moves it inwards at the picture's sides.
 * @param {HTMLElement} label
 * @param {number} x
 * @param {string} top
 */
function positionLabel(label, x, top) {
  const anchor = x < 0.1 || x > 0.9 ? x : 0.5;
  Object.assign(label.style, { left: formatPercent(x), top, translate: formatPercent(-anchor) });
  return label;
}

/** @param {Keypoint[]} keypoints */
function createSkeleton(keypoints) {
  const path = document.createElementNS(svg, "path");
  const visibleBones = bones.map((bone) => bone.map((i) => keypoints[i])).filter((ends) => ends.every(([, , score]) => score >= minKeypointScore));
  path.setAttribute("d", visibleBones.map(([a, b]) => `M${a[0]} ${a[1]}L${b[0]} ${b[1]}`).join(""));
  path.classList.add("skeleton");
  return path;
}

/** @param {Zone} zone */
function createPolygon(zone) {
  const shape = document.createElementNS(svg, "polygon");
  shape.setAttribute("points", zone.points.join(" "));
  shape.classList.add(zone.kind);
  return shape;
}

/** @param {Zone} zone */
function createZoneLabel({ name, points }) {
  const x = points.reduce((sum, point) => sum + point[0], 0) / points.length;
  const bottom = Math.max(...points.map((point) => point[1]));
  return positionLabel(createElement("span", "zone-name", name), x, `calc(${formatPercent(bottom)} - 1.3rem)`);
}
