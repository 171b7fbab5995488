import { timingSafeEqual } from "node:crypto";
import { AUTHORIZATION } from "./settings.js";

const MAX_BODY_BYTES = 65536;
const authorization = Buffer.from(AUTHORIZATION);

/** A refusal, which the server answers with its status and a JSON message. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Turns away strangers, and bodies that are too large or whose size cannot be told unread.
 * @param {import("node:http").IncomingHttpHeaders} headers
 */
export function guard(headers) {
  const sent = Buffer.from(headers.authorization ?? "");
  if (sent.length !== authorization.length || !timingSafeEqual(sent, authorization)) {
    throw new Problem(401, "Send the user name and password.");
  }
  if ("transfer-encoding" in headers || "content-encoding" in headers) {
    throw new Problem(411, "Send the body uncompressed, with its Content-Length.");
  }
  if (Number(headers["content-length"]) > MAX_BODY_BYTES) {
    throw new Problem(413, `Send a body of at most ${MAX_BODY_BYTES} bytes.`);
  }
}
