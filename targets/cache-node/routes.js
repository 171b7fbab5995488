import { text } from "node:stream/consumers";
import { guard, Problem } from "./guard.js";
import { passOn } from "./peers.js";
import * as store from "./store.js";

const KEY_PATH = /^\/key\/([^/]+)$/;
const KEY = /^[\w-]{1,128}$/;
// Percent-encoded for a peer, the longest value still fits in a request's body.
const MAX_VALUE_BYTES = 16384;

/**
 * @param {import("node:http").IncomingMessage} request
 * @returns {Promise<object | void>} What to answer as JSON, if anything.
 */
export async function route(request) {
  const [path = ""] = (request.url ?? "").split("?", 1);
  if (path === "/health") return { status: "ok" };
  guard(request.headers);

  const key = KEY_PATH.exec(path)?.[1];
  if (key === undefined) throw new Problem(404, "The cache is at /key/{key}.");
  if (!KEY.test(key)) throw new Problem(400, "A key is 1 to 128 letters, digits, - or _.");

  switch (request.method) {
    case "GET":
      return get(key);
    case "PUT":
      return put(key, request);
    case "DELETE":
      store.remove(key);
      return passOn(request, key, "");
    default:
      throw new Problem(405, "Use GET, PUT or DELETE.");
  }
}

/** @param {string} key */
function get(key) {
  const value = store.get(key);
  if (value === undefined) throw new Problem(404, "No value has that key.");
  return { key, value };
}

/**
 * @param {string} key
 * @param {import("node:http").IncomingMessage} request
 */
async function put(key, request) {
  const form = await text(request);
  const value = new URLSearchParams(form).get("value");
  if (value === null || Buffer.byteLength(value) > MAX_VALUE_BYTES) {
    throw new Problem(400, `Send a value of at most ${MAX_VALUE_BYTES} bytes.`);
  }
  store.put(key, value);
  await passOn(request, key, form);
}
