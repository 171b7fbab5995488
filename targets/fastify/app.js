import { readFileSync } from "node:fs";

import view from "@fastify/view";
import ejs from "ejs";
import Fastify from "fastify";

import { openRecords } from "./records.js";

const INTEGER = { type: "integer" };
const STRING = { type: "string" };

/** @param {number} poolSize */
export function createApp(poolSize) {
  const page = readFileSync(`${process.env.DATA_DIR}/page.html`);
  const records = openRecords(poolSize);

  // Connections sit idle while the other targets have their turn.
  const app = Fastify({ keepAliveTimeout: 3_600_000 });
  app.register(view, { engine: { ejs }, root: `${import.meta.dirname}/views` });

  app.get("/health", answering({ status: STRING }), () => ({ status: "ok" }));

  app.get("/page", (_request, reply) => {
    reply.type("text/html; charset=utf-8").send(page);
  });

  app.get("/json", answering({ message: STRING }), () => ({ message: "Hello, World!" }));

  const record = { id: INTEGER, code: STRING, name: STRING, city: STRING, quantity: INTEGER };
  app.get("/records/:number", answering(record), async (request, reply) => {
    const found = await records.find(wholeNumber(request, 2 ** 31 - 1));
    return found ?? reply.code(404).send({ error: "no such record" });
  });

  app.get("/table/:number", async (request, reply) => {
    const rows = await records.first(wholeNumber(request, 1000));
    rows.sort((a, b) => (a.code < b.code ? -1 : 1));
    return reply.viewAsync("table.ejs", { records: rows });
  });

  app.get("/fibonacci/:number", answering({ n: INTEGER, value: INTEGER }), (request) => {
    const n = wholeNumber(request, 40);
    return { n, value: fibonacci(n) };
  });

  return app;
}

/**
 * A route's options, if it answers with an object that has these properties.
 * @param {Record<string, {type: string}>} properties
 * @returns {import("fastify").RouteShorthandOptions}
 */
function answering(properties) {
  return { schema: { response: { 200: { type: "object", properties } } } };
}

/**
 * A schema's integer would also accept "+5", " 5" and "0x5".
 * @param {import("fastify").FastifyRequest} request
 * @param {number} max
 */
function wholeNumber(request, max) {
  const text = /** @type {{number: string}} */ (request.params).number;
  if (/^\d{1,10}$/.test(text) && Number(text) <= max) return Number(text);
  throw Object.assign(new Error(`expected a whole number from 0 to ${max}`), { statusCode: 400 });
}

/**
 * Slow on purpose: every target does the same work.
 * @param {number} n
 * @returns {number}
 */
function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
