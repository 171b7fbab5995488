import { join } from "node:path";
import { files } from "./files.js";
import { SEPARATOR, documentFolder } from "./settings.js";

/** @import { IncomingMessage, ServerResponse } from "node:http" */

const PREFIX = "/documents/";
const NAME = /^[\w-]{1,64}$/; // no dot and no slash, so no way out of the folder
const MAX_LINE_BYTES = 65_536;
const NEWLINE = Buffer.from("\n");

/**
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 */
export function route(request, response) {
  const [path = ""] = (request.url ?? "").split("?", 1);
  if (path === "/health") return sendJson(response, 200, { status: "ok" });
  if (!path.startsWith(PREFIX)) return sendJson(response, 404, { error: "no such route" });

  const name = path.slice(PREFIX.length);
  if (!NAME.test(name)) {
    return sendJson(response, 400, { error: "a name is 1 to 64 letters, digits, - or _" });
  }
  const file = join(documentFolder, name);
  if (request.method === "GET") return read(file, response);
  if (request.method === "POST") return append(file, request, response);
  response.setHeader("Allow", "GET, POST");
  return sendJson(response, 405, { error: "use GET or POST" });
}

/**
 * @param {string} file
 * @param {ServerResponse} response
 */
function read(file, response) {
  files.read(file, (error, text = "") => {
    if (error) return sendFailure(response, error);
    response.setHeader("Content-Type", "text/plain; charset=utf-8");
    response.end(text.split(SEPARATOR).sort().join(SEPARATOR));
  });
}

/**
 * @param {string} file
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 */
function append(file, request, response) {
  /** @type {Buffer[]} */
  const chunks = [];
  let size = 0;
  request.on("data", (/** @type {Buffer} */ chunk) => {
    size += chunk.length;
    if (size <= MAX_LINE_BYTES) chunks.push(chunk);
  });
  request.on("end", () => {
    if (size > MAX_LINE_BYTES) {
      return sendJson(response, 413, { error: `a line is at most ${MAX_LINE_BYTES} bytes` });
    }
    files.append(file, Buffer.concat([...chunks, NEWLINE]), (error) => {
      if (error) sendFailure(response, error);
      else sendJson(response, 200, { appended: size });
    });
  });
}

/**
 * @param {ServerResponse} response
 * @param {NodeJS.ErrnoException} error
 */
function sendFailure(response, error) {
  if (error.code === "ENOENT") return sendJson(response, 404, { error: "no such document" });
  console.error(error);
  return sendJson(response, 500, { error: "internal error" });
}

/**
 * @param {ServerResponse} response
 * @param {number} status
 * @param {object} body
 */
function sendJson(response, status, body) {
  response.statusCode = status;
  response.setHeader("Content-Type", "application/json; charset=utf-8");
  response.end(JSON.stringify(body));
}
