import { readFileSync } from "node:fs";

import mysql from "mysql2/promise";

const SELECT = "SELECT id, code, name, city, quantity FROM records";
const TIMEOUT_MS = 10_000;

/** @param {number} poolSize */
export function openRecords(poolSize) {
  const { env } = process;
  const pool = mysql.createPool({
    host: env.DB_HOST,
    port: Number(env.DB_PORT),
    database: env.DB_NAME,
    user: env.DB_USER,
    password: env.DB_PASSWORD,
    // Without TLS, the first login after MySQL starts encrypts the password with this key.
    serverPublicKey: readFileSync(String(env.DB_PUBLIC_KEY_FILE)),
    connectionLimit: poolSize,
    connectTimeout: TIMEOUT_MS,
  });

  /**
   * @param {string} sql
   * @param {number} value
   */
  async function query(sql, value) {
    const [rows] = await pool.query({ sql, timeout: TIMEOUT_MS }, [value]);
    return /** @type {mysql.RowDataPacket[]} */ (rows);
  }

  return {
    /** @param {number} id */
    find: async (id) => (await query(`${SELECT} WHERE id = ?`, id)).at(0),
    /** @param {number} count */
    first: (count) => query(`${SELECT} WHERE id <= ?`, count),
  };
}
