import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { Problem } from "./guard.js";
import { route } from "./routes.js";
import { setting } from "./settings.js";

const options = {
  cert: readFileSync(setting("TLS_CERT_FILE")),
  key: readFileSync(setting("TLS_KEY_FILE")),
  // The same protocol, cipher and key exchange as the Java caches.
  minVersion: /** @type {const} */ ("TLSv1.3"),
  ciphers: "TLS_AES_128_GCM_SHA256",
  ecdhCurve: "X25519",
  keepAliveTimeout: 600_000,
};

createServer(options, async (request, response) => {
  try {
    const answer = await route(request);
    if (answer) sendJson(response, 200, answer);
    else response.writeHead(204).end();
  } catch (error) {
    if (error instanceof Problem) {
      if (error.status === 401) response.setHeader("WWW-Authenticate", 'Basic realm="cache"');
      sendJson(response, error.status, { error: error.message });
    } else {
      console.error(error);
      sendJson(response, 500, { error: "The request failed." });
    }
  }
}).listen({ host: setting("HOST"), port: Number(setting("PORT")), backlog: 4096 });

/**
 * @param {import("node:http").ServerResponse} response
 * @param {number} status
 * @param {object} body
 */
function sendJson(response, status, body) {
  response.statusCode = status;
  response.setHeader("Content-Type", "application/json; charset=utf-8");
  response.end(JSON.stringify(body));
}
