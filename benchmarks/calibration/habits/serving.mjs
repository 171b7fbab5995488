// What the servers with habits share. Each listens on PORT, computes WORK units for a request, and
// then does as its HABIT says. With none it answers at once.
import { createServer } from "node:http";

/** @typedef {{path: string, arrived: number, answer: () => void}} Visit */
/** @typedef {() => (visit: Visit) => void} Habit Sets itself up, and returns its handler. */

/** @param {string} name */
export const setting = (name) => Number(process.env[name] ?? 0);

/**
 * @param {number} n
 * @returns {number}
 */
function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

/**
 * A unit is about 10 µs.
 * @param {number} units
 */
export function compute(units) {
  let total = 0;
  for (let left = units; left > 0; left -= 1) total += fibonacci(17);
  return total;
}

const neverChanged = new Int32Array(new SharedArrayBuffer(4));

/**
 * Holds up the whole server, and uses no CPU.
 * @param {number} milliseconds
 */
export function freeze(milliseconds) {
  Atomics.wait(neverChanged, 0, 0, milliseconds);
}

/** @param {Record<string, Habit>} habits */
export function serve(habits) {
  const name = process.env.HABIT;
  const handle = name ? habits[name]() : (/** @type {Visit} */ visit) => visit.answer();
  const units = setting("WORK");
  createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
    const arrived = performance.now();
    compute(units);
    handle({
      path: request.url ?? "/",
      arrived,
      answer() {
        response.writeHead(200, { "content-type": "application/json" });
        response.end('{"ok":true}');
      },
    });
  }).listen({ port: setting("PORT"), host: "127.0.0.1", backlog: 4096 });
}
