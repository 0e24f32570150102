// The fields of a form that hold an address or a login. They exist only where the connection is confidential, so
// a secret cannot be typed into a page that would send it unencrypted.

import { post } from "./api.js";
import { createButton, createElement } from "./dom.js";

/** @typedef {{name: string, label: string, placeholder?: string, value?: string, optional?: boolean}} Field */

/** @param {Field} field */
function createField({ name, label, placeholder = "", value = "", optional }) {
  const input = createElement("input", ""), isPassword = name === "password";
  Object.assign(input, {
    name, placeholder, value, required: !optional, type: isPassword ? "password" : "text",
    autocomplete: isPassword ? "new-password" : "off", autocapitalize: "off", spellcheck: false,
  });
  return createElement("label", "", label, input);
}

/** @param {Settings} settings */
function createHTTPSNotice({ https }) {
  const reason = "Addresses and passwords can only be entered over a secure connection.";
  if (!https) return [createElement("p", "problem", `${reason} Open this page with https://, or on the computer that runs stance.`)];
  return [
    createElement("p", "problem", `${reason} The browser will warn about its certificate, because stance made that itself. Choose to go on.`),
    createButton("Continue securely", async () => {
      const { code } = await post("login-code");
      location.href = `https://${location.host}${location.pathname}#code=${code}`;
    }),
  ];
}

/**
 * @param {HTMLElement} container
 * @param {Settings} settings
 * @param {Field[]} fields
 * @param {boolean} isStored whether there are stored values, which stay unless the user replaces all of them
 */
export function showSecretFields(container, settings, fields, isStored) {
  if (isStored) {
    container.replaceChildren(createButton("Replace the address and login", () => {
      showSecretFields(container, settings, fields, false);
      /** @type {HTMLElement | null} */ (container.querySelector("input, button"))?.focus();
    }));
  } else {
    container.replaceChildren(...(settings.accepts_secrets ? fields.map(createField) : createHTTPSNotice(settings)));
  }
}

/**
 * @param {HTMLElement} container
 * @param {boolean} isStored
 * @returns {Record<string, string> | undefined} undefined to keep the stored values
 */
export function readSecretFields(container, isStored) {
  const inputs = [...container.querySelectorAll("input")];
  if (!inputs.length && !isStored) throw new Error("The address cannot be entered on this connection.");
  return inputs.length ? Object.fromEntries(inputs.map((input) => [input.name, input.value])) : undefined;
}
