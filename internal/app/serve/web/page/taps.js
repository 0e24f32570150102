// Keeps a repeated tap from acting on another item. A click is dropped when its control has just appeared in a
// changed list, or has just taken the place of the control that was tapped.

const guardMilliseconds = 800;

/** @type {WeakMap<Element, number>} */
const timers = new WeakMap();

/** @param {Element} list */
export function guardList(list) {
  list.classList.add("guarded");
  clearTimeout(timers.get(list));
  timers.set(list, setTimeout(() => list.classList.remove("guarded"), guardMilliseconds));
}

/** @type {{control: Element, x: number, y: number, time: number} | undefined} */
let lastTap;

/**
 * @param {Element} control
 * @param {MouseEvent} event
 */
function isRepeatedTap(control, event) {
  if (!lastTap || control === lastTap.control || event.timeStamp - lastTap.time > guardMilliseconds) return false;
  const { left, right, top, bottom } = control.getBoundingClientRect();
  return lastTap.x >= left && lastTap.x <= right && lastTap.y >= top && lastTap.y <= bottom;
}

addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target), isPointer = event.detail > 0;
  const control = target.closest(".corners") ?? target.closest("button, a, select, label");
  if (!control) return;
  if (control.closest(".guarded") || (isPointer && isRepeatedTap(control, event))) {
    event.preventDefault();
    event.stopPropagation();
    if (lastTap) lastTap.time = event.timeStamp; // a third tap is a repeat too
  } else if (isPointer) {
    lastTap = { control, x: event.clientX, y: event.clientY, time: event.timeStamp };
  }
}, { capture: true });
