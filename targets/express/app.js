import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import express from "express";
import mysql from "mysql2/promise";

import { fibonacci, primesUpTo } from "./arithmetic.js";

const FIND_RECORD = "SELECT id, code, name, city, quantity FROM records WHERE id = ?";
const FIRST_RECORDS = "SELECT id, code, name, city, quantity FROM records WHERE id <= ?";
const DATABASE_TIMEOUT_MS = 10_000;

/** @param {number} poolSize */
export function createApp(poolSize) {
  const page = readFileSync(`${process.env.DATA_DIR}/page.html`);
  const pool = mysql.createPool({
    host: process.env.DB_HOST,
    port: Number(process.env.DB_PORT),
    database: process.env.DB_NAME,
    user: process.env.DB_USER,
    password: process.env.DB_PASSWORD,
    // Without TLS, the first login after MySQL starts encrypts the password with this key.
    serverPublicKey: readFileSync(String(process.env.DB_PUBLIC_KEY_FILE)),
    connectionLimit: poolSize,
    connectTimeout: DATABASE_TIMEOUT_MS,
  });

  const app = express();
  app.disable("etag");
  app.disable("x-powered-by");
  app.set("view engine", "ejs");

  app.get("/health", (_req, res) => {
    res.json({ status: "ok" });
  });

  app.get("/page", (_req, res) => {
    res.type("html").send(page);
  });

  app.get("/records/:id", async (req, res) => {
    const id = wholeNumber(req.params.id, 2 ** 31 - 1);
    const [rows] = await inTime(pool.query(FIND_RECORD, [id]));
    const [record] = /** @type {mysql.RowDataPacket[]} */ (rows);
    if (record) res.json(record);
    else res.status(404).json({ error: "no such record" });
  });

  app.get("/fibonacci/:n", (req, res) => {
    const n = wholeNumber(req.params.n, 40);
    res.json({ n, value: fibonacci(n) });
  });

  app.get("/delay/:ms", async (req, res) => {
    const ms = wholeNumber(req.params.ms, 10_000);
    if (ms > 0) await sleep(ms);
    res.json({ ms });
  });

  app.get("/primes/:limit", (req, res) => {
    res.json(primesUpTo(wholeNumber(req.params.limit, 100_000)));
  });

  app.get("/file", (_req, res) => {
    res.sendFile(String(process.env.LARGE_FILE), {
      dotfiles: "allow", // the file is under ~/.cache
      acceptRanges: false,
      cacheControl: false,
      lastModified: false,
    });
  });

  // Express tries routes in order, so these come after the studies' own.
  app.get("/json", (_req, res) => {
    res.json({ message: "Hello, World!" });
  });

  app.get("/table/:rows", async (req, res) => {
    const [rows] = await inTime(pool.query(FIRST_RECORDS, [wholeNumber(req.params.rows, 1000)]));
    const records = /** @type {mysql.RowDataPacket[]} */ (rows);
    res.render("table", { records: records.sort((a, b) => (a.code < b.code ? -1 : 1)) });
  });

  app.use(rejectBadParameter);
  return app;
}

/**
 * The driver's own timeout does not cover the wait for a free connection.
 * @template T
 * @param {Promise<T>} query
 * @returns {Promise<T>}
 */
function inTime(query) {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new Error("MySQL did not answer in time"));
    const timer = setTimeout(giveUp, DATABASE_TIMEOUT_MS);
    query.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

class BadParameter extends Error {}

/**
 * @param {string} text
 * @param {number} max
 */
function wholeNumber(text, max) {
  if (!/^\d{1,10}$/.test(text) || Number(text) > max) {
    throw new BadParameter(`expected a whole number from 0 to ${max}`);
  }
  return Number(text);
}

/**
 * @param {unknown} error
 * @param {express.Request} _req
 * @param {express.Response} res
 * @param {express.NextFunction} next
 */
function rejectBadParameter(error, _req, res, next) {
  if (error instanceof BadParameter || error instanceof URIError) {
    res.status(400).json({ error: error.message });
  } else {
    next(error);
  }
}
