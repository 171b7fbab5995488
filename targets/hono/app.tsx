import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";

import { openRecords } from "./records";
import { Table } from "./table";

export async function createApp(poolSize: number): Promise<Hono> {
  const page = await Bun.file(`${Bun.env.DATA_DIR}/page.html`).text();
  const records = openRecords(poolSize);
  const app = new Hono();

  app.get("/health", (c) => c.json({ status: "ok" }));

  app.get("/page", (c) => c.html(page));

  app.get("/json", (c) => c.json({ message: "Hello, World!" }));

  app.get("/records/:id", async (c) => {
    const record = await records.find(wholeNumber(c.req.param("id"), 2 ** 31 - 1));
    return record ? c.json(record) : c.json({ error: "no such record" }, 404);
  });

  app.get("/table/:rows", async (c) => {
    const rows = await records.first(wholeNumber(c.req.param("rows"), 1000));
    return c.html(<Table records={rows.toSorted((a, b) => (a.code < b.code ? -1 : 1))} />);
  });

  app.get("/fibonacci/:n", (c) => {
    const n = wholeNumber(c.req.param("n"), 40);
    return c.json({ n, value: fibonacci(n) });
  });

  return app;
}

function wholeNumber(text: string, max: number): number {
  if (/^\d{1,10}$/.test(text) && Number(text) <= max) return Number(text);
  const error = `expected a whole number from 0 to ${max}`;
  throw new HTTPException(400, { res: Response.json({ error }) });
}

/** Slow on purpose: every target does the same work. */
function fibonacci(n: number): number {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
