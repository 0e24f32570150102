// The API client. Paths are relative, so that the page works under a proxy's prefix.

import { formatSentence } from "./format.js";

export class HTTPError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(formatSentence(message));
    this.status = status;
  }
}

/** @param {unknown} error */
export const needsLogin = (error) => error instanceof HTTPError && error.status === 401;

/** Milliseconds before a failed load is repeated. */
export const retryDelay = 2000;

/**
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<any>} the reply's JSON, if it has any
 */
export async function callAPI(path, options) {
  let response, body;
  try {
    response = await fetch(`api/${path}`, { signal: AbortSignal.timeout(15_000), ...options });
    body = response.headers.get("Content-Type") === "application/json" ? await response.json() : undefined;
  } catch {
    throw new Error("stance cannot be reached.");
  }
  if (!response.ok) throw new HTTPError(response.status, body?.error ?? "the connection to stance is not working");
  return body;
}

/** @param {string} path */
export const post = (path) => callAPI(path, { method: "POST" });

/**
 * The timeout allows for a connection test.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [value]
 */
export const sendJSON = (method, path, value) => callAPI(path, { method, body: JSON.stringify(value), signal: AbortSignal.timeout(35_000) });

/** The service sends a status every two seconds. After this many milliseconds without one, the connection counts as lost. */
const statusTimeout = 7000;

/**
 * Keeps the stream open forever. It is a WebSocket, because browsers allow all tabs together only six HTTP
 * connections. It uses server-sent events only if requests work and a WebSocket does not, as behind some proxies.
 * @param {{open(): void, status(s: Status): void, event(e: ServiceEvent): void, view(v: View): void, lost(): void, loggedOut(): void}} on
 */
export function openStream(on) {
  /** @type {WebSocket | EventSource | undefined} */
  let source;
  let timer = 0, wasReachable = true;

  /** @param {number} milliseconds */
  function resetTimeout(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      on.lost();
      wasReachable = await callAPI("alerts").then(() => true, (error) => {
        if (needsLogin(error)) on.loggedOut();
        return false;
      });
      connect(openWebSocket);
    }, milliseconds);
  }

  /** @param {{name: "status" | "event" | "view", data: any}} message */
  function dispatch({ name, data }) {
    if (name === "status") resetTimeout(statusTimeout);
    on[name](data);
  }

  /** @param {URL} url */
  function openWebSocket(url) {
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url);
    socket.onmessage = (message) => dispatch(JSON.parse(message.data));
    let hasOpened = false;
    socket.addEventListener("open", () => (hasOpened = true));
    socket.onclose = () => {
      if (source !== socket) return;
      if (wasReachable && !hasOpened) connect(openEventSource);
      else resetTimeout(retryDelay);
    };
    return socket;
  }

  /** @param {URL} url */
  function openEventSource(url) {
    const events = new EventSource(url);
    for (const name of /** @type {const} */ (["status", "event", "view"])) {
      events.addEventListener(name, (message) => dispatch({ name, data: JSON.parse(message.data) }));
    }
    events.onerror = () => {
      events.close();
      resetTimeout(retryDelay);
    };
    return events;
  }

  /** @param {(url: URL) => WebSocket | EventSource} open */
  function connect(open) {
    source?.close();
    source = open(new URL(document.hidden ? "api/stream" : "api/stream?views=*", location.href));
    source.onopen = on.open;
    resetTimeout(statusTimeout);
  }

  document.addEventListener("visibilitychange", () => connect(openWebSocket));
  connect(openWebSocket);
}
