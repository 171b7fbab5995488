import { setting } from "./settings.js";

const EXPIRY_MS = Number(setting("EXPIRY_MS"));

/** @type {Map<string, {value: string, expiry: NodeJS.Timeout}>} */
const entries = new Map();

/** @param {string} key */
export function get(key) {
  return entries.get(key)?.value;
}

/**
 * @param {string} key
 * @param {string} value
 */
export function put(key, value) {
  remove(key);
  entries.set(key, { value, expiry: setTimeout(remove, EXPIRY_MS, key) });
}

/** @param {string} key */
export function remove(key) {
  clearTimeout(entries.get(key)?.expiry);
  entries.delete(key);
}
