import { readFileSync } from "node:fs";

import mysql, { type RowDataPacket } from "mysql2/promise";

const SELECT = "SELECT id, code, name, city, quantity FROM records";
const TIMEOUT_MS = 10_000;

export interface StoredRecord extends RowDataPacket {
  id: number;
  code: string;
  name: string;
  city: string;
  quantity: number;
}

export function openRecords(poolSize: number) {
  const pool = mysql.createPool({
    host: Bun.env.DB_HOST,
    port: Number(Bun.env.DB_PORT),
    database: Bun.env.DB_NAME,
    user: Bun.env.DB_USER,
    password: Bun.env.DB_PASSWORD,
    // Without TLS, the first login after MySQL starts encrypts the password with this key.
    serverPublicKey: readFileSync(String(Bun.env.DB_PUBLIC_KEY_FILE)),
    connectionLimit: poolSize,
    connectTimeout: TIMEOUT_MS,
  });

  async function query(sql: string, value: number): Promise<StoredRecord[]> {
    const [rows] = await pool.query<StoredRecord[]>({ sql, timeout: TIMEOUT_MS }, [value]);
    return rows;
  }

  return {
    find: async (id: number) => (await query(`${SELECT} WHERE id = ?`, id)).at(0),
    first: (count: number) => query(`${SELECT} WHERE id <= ?`, count),
  };
}
