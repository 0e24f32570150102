// The zone editor. Each camera's unsaved drawing stays until it is saved or canceled.

import { callAPI, sendJSON } from "./api.js";
import { Corners } from "./corners.js";
import { openDialog } from "./dialogs.js";
import { createButton, createElement, createHandler, createRow, getElement, renderIfChanged } from "./dom.js";

const form = getElement("form", "zone-form"), error = getElement("p", "zone-error");
const name = getElement("input", "zone-name"), kind = getElement("select", "zone-kind");

/** @type {Record<string, string>} */
const kindNames = { area: "Area", rest: "Bed or sofa", ignore: "Ignored" };

/**
 * Matches "Bed" and "Mum's sofa 2", but not "Bedroom door" or "Beside bed", where lying must raise an alert.
 * @param {string} text
 */
const isFurnitureName = (text) =>
  /^((?!(by|at|near|beside|under|below|behind|around|off)\s)\S+\s+)?(bed|sofa|couch|settee|recliner|cot|daybed|futon)(\s*\d+)?$/i.test(text.trim());

/**
 * Replaces one zone in the camera's current list, since someone else may have changed the others meanwhile.
 * @param {string} cameraID
 * @param {string} oldName empty to only add
 * @param {Zone} [zone] omitted to only delete
 * @returns {Promise<Zone[]>}
 */
export async function replaceZone(cameraID, oldName, zone) {
  /** @type {Camera} */
  const { zones } = await callAPI(`cameras/${cameraID}`);
  return sendJSON("PUT", `cameras/${cameraID}/zones`, [...zones.filter((other) => other.name !== oldName), ...(zone ? [zone] : [])]);
}

class Editor {
  #corners = new Corners(() => this.#render());
  /** The name of the saved zone that the drawing replaces, if any. */
  #editedName = "";
  #fields = { name: "", kind: "area", isKindChosen: false };
  /** @type {Zone[]} */
  #deletedZones = [];
  /** @type {Zone[]} */
  #zones = [];
  /** @type {import("./stage.js").Stage | undefined} */
  #stage;

  /** @param {string} cameraID */
  constructor(cameraID) {
    this.cameraID = cameraID;
  }

  /**
   * Connects the editor to the dialog.
   * @param {Zone[]} zones
   * @param {import("./stage.js").Stage} stage
   */
  attach(zones, stage) {
    [this.#zones, this.#stage, name.value, kind.value, error.textContent] = [zones, stage, this.#fields.name, this.#fields.kind, ""];
    stage.layers.append(this.#corners.element);
    getElement("button", "zone-add-corner").onclick = () => this.#corners.addByKeyboard();
    getElement("button", "zone-undo").onclick = () => this.#corners.setPoints(this.#corners.points.slice(0, -1));
    getElement("button", "zone-cancel").onclick = () => this.edit();
    form.oninput = ({ target }) => {
      const isKindChosen = this.#fields.isKindChosen || target === kind;
      if (!isKindChosen) kind.value = isFurnitureName(name.value) ? "rest" : "area";
      this.#fields = { name: name.value, kind: kind.value, isKindChosen };
      this.#render();
    };
    form.onsubmit = createHandler(async () => {
      this.#zones = await replaceZone(this.cameraID, this.#editedName, { name: name.value.trim(), kind: kind.value, points: this.#corners.points });
      this.edit();
    }, error);
    this.#render();
  }

  /** @param {Zone} zone a saved one, or by default a new one */
  edit(zone = { name: "", kind: "area", points: [] }) {
    this.#fields = { name: zone.name, kind: zone.kind, isKindChosen: zone.name !== "" };
    [this.#editedName, name.value, kind.value, error.textContent] = [zone.name, zone.name, zone.kind, ""];
    this.#corners.setPoints([...zone.points]);
  }

  get isDrawing() {
    return this.#corners.points.length > 0 || this.#editedName !== "";
  }

  #render() {
    const { points } = this.#corners, { isDrawing } = this;
    getElement("h3", "zone-mode").textContent = this.#editedName ? `Editing “${this.#editedName}”` : "New zone";
    getElement("button", "zone-undo").disabled = points.length === 0;
    getElement("button", "zone-save").disabled = points.length < 3;
    getElement("button", "zone-cancel").disabled = !isDrawing && !name.value;
    this.#stage?.showZones([...this.#zones.filter((zone) => zone.name !== this.#editedName), { name: "", kind: "draft", points }]);
    renderIfChanged(getElement("ul", "zone-list"), [this.cameraID, this.#zones, this.#deletedZones, isDrawing, this.#editedName], () => [
      ...this.#zones.map((zone) => this.#createRow(zone)),
      ...this.#deletedZones.map((zone) => createRow(zone.name, "Deleted", createButton("Undo", () => this.#restore(zone), zone.name))),
    ]);
  }

  /** @param {Zone} zone */
  #createRow(zone) {
    if (zone.fixed) return createRow(zone.name, kindNames[zone.kind], createElement("span", "quiet fixed", "Set in the settings file"));
    if (zone.name === this.#editedName) return createRow(zone.name, "Being edited");
    const edit = createButton("Edit", () => {
      this.edit(zone);
      this.#corners.element.querySelector("button")?.focus();
    }, zone.name);
    edit.disabled = this.isDrawing; // it would discard the drawing
    return createRow(zone.name, kindNames[zone.kind], edit, createButton("Delete", () => this.#delete(zone), zone.name));
  }

  /** @param {Zone} zone */
  async #delete(zone) {
    this.#zones = await replaceZone(this.cameraID, zone.name);
    this.#deletedZones.push(zone);
    this.#render();
  }

  /** @param {Zone} zone */
  async #restore(zone) {
    this.#zones = await replaceZone(this.cameraID, "", zone);
    this.#deletedZones = this.#deletedZones.filter((other) => other !== zone);
    this.#render();
  }
}

/** @type {Map<string, Editor>} by camera ID */
const editors = new Map();

/**
 * @param {Camera} camera
 * @param {import("./stage.js").Stage} stage to draw on
 * @param {Zone} [zone] to edit, unless there is an unsaved drawing
 */
export function editZones(camera, stage, zone) {
  const editor = editors.get(camera.id) ?? new Editor(camera.id);
  editors.set(camera.id, editor);
  editor.attach(camera.zones, stage);
  if (zone && !editor.isDrawing) editor.edit(zone);
  getElement("h2", "zones-title").textContent = `Zones: ${camera.name}`;
  getElement("div", "zones-stage").replaceChildren(stage.element);
  openDialog(getElement("dialog", "zones"));
}
