// Modal dialogs. The banners move into the topmost one, so an alert can be seen and answered without losing any input.

import { getElement } from "./dom.js";

const banners = getElement("div", "banners");

/** @type {HTMLDialogElement[]} from bottom to top */
let openDialogs = [];

function moveBanners() {
  openDialogs = openDialogs.filter((dialog) => dialog.open);
  const parent = openDialogs.at(-1) ?? document.body;
  if (banners.parentElement !== parent) parent.prepend(banners);
}

/** @param {HTMLDialogElement} dialog */
export function openDialog(dialog) {
  if (dialog.open) return;
  dialog.showModal();
  dialog.addEventListener("close", moveBanners, { once: true });
  openDialogs.push(dialog);
  moveBanners();
}

export function closeDialogs() {
  for (const dialog of openDialogs) dialog.close();
}

export const isDialogOpen = () => openDialogs.length > 0;
