// DOM helpers. Text only ever enters it as text nodes, so a name cannot become markup.

import { guardList } from "./taps.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} id
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function getElement(tag, id) {
  const element = document.querySelector(`${tag}#${id}`);
  if (!element) throw new Error(`the page has no ${tag}#${id}`);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * Gives an element the color of a care state.
 * @template {HTMLElement} E
 * @param {string} state
 * @param {E} element
 */
export function setStateColor(state, element) {
  element.dataset.state = state;
  return element;
}

/** @param {number} fraction */
export const formatPercent = (fraction) => `${100 * fraction}%`;

/** @param {unknown} error */
export const getErrorMessage = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Shows a failure among the banners until it is dismissed, or the action is tried again.
 * @param {string} text
 */
function showFailure(text) {
  const dismiss = createElement("button", "dismiss", "Dismiss");
  dismiss.onclick = () => showFailure("");
  getElement("div", "failure").replaceChildren(text && createElement("section", "problem bar", createElement("p", "", text), dismiss));
}

/**
 * Returns a handler that ignores calls while action runs, and reports its error.
 * @param {() => unknown} action
 * @param {HTMLElement} [errorElement] the banners by default
 */
export function createHandler(action, errorElement) {
  const report = (/** @type {string} */ text) => (errorElement ? (errorElement.textContent = text) : showFailure(text));
  let isRunning = false;
  return async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (isRunning) return;
    const control = /** @type {Element} */ (event.currentTarget);
    [isRunning, control.ariaBusy] = [true, "true"];
    report("");
    try {
      await action();
    } catch (error) {
      report(errorElement ? getErrorMessage(error) : `That did not work. ${getErrorMessage(error)}`);
      errorElement?.scrollIntoView({ block: "nearest" });
    }
    [isRunning, control.ariaBusy] = [false, null];
  };
}

/**
 * @param {string} text
 * @param {() => unknown} action
 * @param {string} [item] identifies what the button acts on, among the rows of a list
 */
export function createButton(text, action, item = "") {
  const element = createElement("button", text.toLowerCase().replaceAll(" ", "-"), text);
  element.type = "button";
  element.dataset.key = `${text} ${item}`;
  element.onclick = createHandler(action);
  return element;
}

/**
 * A row of a list, with a title, a smaller detail and controls.
 * @param {string} title
 * @param {Node | string} detail
 * @param {...(Node | string)} controls
 */
export const createRow = (title, detail, ...controls) =>
  createElement("li", "", createElement("div", "", title, createElement("small", "", detail)), ...controls);

/** @type {WeakMap<Element, string>} */
const renderedKeys = new WeakMap();

/**
 * Rebuilds an element's children only when their data differs. The focus stays on the same item's button, or else
 * moves to parent, never to another item.
 * @param {HTMLElement | SVGElement} parent
 * @param {unknown} data
 * @param {() => (Node | string)[]} build
 */
export function renderIfChanged(parent, data, build) {
  const key = JSON.stringify(data);
  if (renderedKeys.get(parent) === key) return;
  renderedKeys.set(parent, key);
  const focused = /** @type {HTMLElement | null} */ (parent.querySelector("button:focus"));
  parent.replaceChildren(...build());
  if ("guarded" in parent.dataset) guardList(parent);
  if (focused) {
    parent.tabIndex = -1;
    ([...parent.querySelectorAll("button")].find((button) => button.dataset.key === focused.dataset.key) ?? parent).focus({ preventScroll: true });
  }
}

/**
 * Sets the options of a select, and keeps its choice if that remains.
 * @param {HTMLSelectElement} select
 * @param {[text: string, value: string][]} options
 */
export function setOptions(select, options) {
  const chosen = select.value;
  renderIfChanged(select, options, () => options.map(([text, value]) => new Option(text, value, false, value === chosen)));
}
