import { readFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { AUTHORIZATION, setting } from "./settings.js";

const PEER_HEADER = "x-from-peer";
const TIMEOUT_MS = 5000;

const peers = (process.env.PEERS ?? "")
  .split(/[\s,]+/)
  .filter(Boolean)
  .map((url) => new URL(url));
const agent = new Agent({ keepAlive: true, ca: readFileSync(setting("TLS_CA_FILE")) });

/**
 * Repeats a client's change to every peer and waits for them, so that changes arrive in order.
 * A change from a peer is not passed on again, so peers that name each other never loop.
 * @param {import("node:http").IncomingMessage} change
 * @param {string} key
 * @param {string} form
 */
export async function passOn(change, key, form) {
  if (PEER_HEADER in change.headers) return;
  const urls = peers.map((peer) => new URL(`/key/${key}`, peer));
  await Promise.all(
    urls.map((url) =>
      // A peer that is away misses the change, and the change still stands.
      tell(url, change.method, form).catch((failure) =>
        console.warn(`A peer missed ${change.method} ${url}: ${failure}`),
      ),
    ),
  );
}

/**
 * @param {URL} url
 * @param {string | undefined} method
 * @param {string} form
 * @returns {Promise<void>}
 */
function tell(url, method, form) {
  const headers = {
    authorization: AUTHORIZATION,
    "content-type": "application/x-www-form-urlencoded",
    [PEER_HEADER]: "1",
  };
  return new Promise((resolve, reject) => {
    request(url, { method, headers, agent, signal: AbortSignal.timeout(TIMEOUT_MS) }, (answer) => {
      answer.resume();
      if (answer.statusCode === 204) resolve();
      else reject(new Error(`status ${answer.statusCode}`));
    })
      .on("error", reject)
      .end(form);
  });
}
