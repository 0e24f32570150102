// Adding and changing a destination of alerts.

import { callAPI, sendJSON } from "./api.js";
import { openDialog } from "./dialogs.js";
import { createElement, createHandler, getElement, setOptions } from "./dom.js";
import { readSecretFields, showSecretFields } from "./secrets.js";

const dialog = getElement("dialog", "destination-dialog"), form = getElement("form", "destination-form");
const service = getElement("select", "destination-service"), name = getElement("input", "destination-name");
const escalation = getElement("input", "destination-escalation"), contact = getElement("fieldset", "destination-contact");
const connection = getElement("div", "destination-connection"), error = getElement("p", "destination-error");

const createTopic = () => `stance-${[...crypto.getRandomValues(new Uint8Array(14))].map((n) => "abcdefghijkmnpqrstuvwxyz23456789"[n % 32]).join("")}`;

const login = [{ name: "username", label: "User name", optional: true }, { name: "password", label: "Password", optional: true }];

/** @type {Record<string, {title: string, help?: string, listFields?: () => import("./secrets.js").Field[]}>} */
export const services = {
  ntfy: {
    title: "ntfy",
    help: "Install the free ntfy app on the phone, and subscribe to the topic before you save: it cannot be shown again. Anyone who knows its name can read the alerts.",
    listFields: () => [
      { name: "url", label: "Topic address", value: `https://ntfy.sh/${createTopic()}` },
      { name: "token", label: "Access token, if the server needs one", optional: true },
    ],
  },
  telegram: {
    title: "Telegram",
    help: "Create a bot by writing to @BotFather, and send the bot a message so that it may answer you. The chat ID is a number, or @name for a channel.",
    listFields: () => [{ name: "token", label: "Bot token", placeholder: "123456789:AAH…" }, { name: "to", label: "Chat ID" }],
  },
  pushover: {
    title: "Pushover",
    help: "Log in at pushover.net to see your user key, and create an application there for the token.",
    listFields: () => [{ name: "to", label: "User key" }, { name: "token", label: "Application token" }],
  },
  slack: {
    title: "Slack",
    help: "Create an incoming webhook for a channel, and paste its address.",
    listFields: () => [{ name: "url", label: "Webhook address", placeholder: "https://hooks.slack.com/services/…" }],
  },
  discord: {
    title: "Discord",
    help: "In the channel's settings, choose Integrations, then Webhooks, and copy the address of a new one.",
    listFields: () => [{ name: "url", label: "Webhook address", placeholder: "https://discord.com/api/webhooks/…" }],
  },
  gotify: {
    title: "Gotify",
    help: "Create an application on your Gotify server, and paste its token.",
    listFields: () => [{ name: "url", label: "Server address", placeholder: "https://gotify.example.com" }, { name: "token", label: "Application token" }],
  },
  email: {
    title: "Email",
    help: "stance sends through your mail account. Many providers need an app password for this. Email can be slow, so add a phone too.",
    listFields: () => [
      { name: "to", label: "Send to", placeholder: "name@example.com" },
      { name: "server", label: "Mail server (SMTP)", placeholder: "smtp.example.com:587" }, ...login,
      { name: "from", label: "Sender's address, if it is not the user name", optional: true },
    ],
  },
  mqtt: {
    title: "Home Assistant (MQTT)",
    help: "Enter the MQTT broker that Home Assistant uses. The rooms then appear there by themselves.",
    listFields: () => [{ name: "server", label: "Broker", placeholder: "homeassistant.local" }, ...login],
  },
  webhook: { title: "Webhook" },
};

/** The ID of the destination that is being changed, or empty for a new one. */
let destinationID = "";

/** The field is too narrow on a phone to show the name that must be typed into the ntfy app. */
function showTopic() {
  const topic = service.value === "ntfy" && connection.querySelector("input")?.value.split("/").pop();
  getElement("p", "destination-topic").replaceChildren(...(topic ? ["Topic to subscribe to: ", createElement("code", "", topic)] : []));
}

connection.oninput = showTopic;

/** @param {Destination} [destination] */
export async function openDestinationForm(destination) {
  /** @type {Settings} */
  const settings = await callAPI("settings");
  const showService = () => {
    const { help = "", listFields } = services[service.value];
    getElement("p", "destination-help").textContent = destination ? "" : help;
    contact.hidden = contact.disabled = service.value === "mqtt";
    showSecretFields(connection, settings, listFields?.() ?? [], destination !== undefined);
    showTopic();
  };
  setOptions(service, Object.entries(services).filter(([, { listFields }]) => listFields).map(([id, { title }]) => [title, id]));
  [destinationID, name.value, escalation.checked] = [destination?.id ?? "", destination?.name ?? "", destination?.escalation ?? false];
  [service.value, service.disabled, service.onchange, error.textContent] = [destination?.service ?? "ntfy", destination !== undefined, showService, ""];
  getElement("h2", "destination-title").textContent = destination ? destination.name : "Add a destination";
  showService();
  openDialog(dialog);
}

form.onsubmit = createHandler(async () => {
  const fields = readSecretFields(connection, destinationID !== "");
  const change = { name: name.value, escalation: escalation.checked, connection: fields && { ...fields, service: service.value } };
  await (destinationID ? sendJSON("PUT", `settings/destinations/${destinationID}`, change) : sendJSON("POST", "settings/destinations", change));
  dialog.close();
}, error);

dialog.addEventListener("close", () => {
  if (dialog.open) return;
  connection.replaceChildren();
  showTopic();
});
