// Habits that test the measuring method, which was not designed with them in view.
import { pbkdf2 } from "node:crypto";
import { closeSync, fsyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { compute, freeze, serve, setting } from "./serving.mjs";

serve({
  // It holds RECORDS objects, and a request replaces CHURN of them. Node's flags set the heap.
  heap() {
    const churn = setting("CHURN");
    /** @param {number} id */
    const record = (id) => ({ id, name: `user ${id}`, visits: [id, id + 1] });
    const records = Array.from({ length: setting("RECORDS") }, (_, id) => record(id));
    let next = 0;
    return ({ answer }) => {
      for (let left = churn; left > 0; left -= 1) records[++next % records.length] = record(next);
      answer();
    };
  },

  // It goes through KEYS entries, each of which costs MISS units again after TTL_MS.
  expiry() {
    const [keys, life] = [setting("KEYS"), setting("TTL_MS")];
    const filled = Array.from({ length: keys }, () => -Infinity);
    let next = 0;
    return ({ arrived, answer }) => {
      const key = next++ % keys;
      if (arrived - filled[key] > life * (0.5 + key / keys)) {
        compute(setting("MISS"));
        filled[key] = arrived;
      }
      answer();
    };
  },

  // A query takes QUERY_MS on one of SIZE connections, which then takes RESET_MS to be free again.
  pool() {
    const [query, reset] = [setting("QUERY_MS"), setting("RESET_MS")];
    let free = setting("SIZE");
    /** @type {(() => void)[]} */
    const queue = [];
    const release = () => {
      const answer = queue.shift();
      if (answer) use(answer);
      else free += 1;
    };
    /** @param {() => void} answer */
    const use = (answer) => {
      setTimeout(answer, query);
      setTimeout(release, query + reset);
    };
    return ({ answer }) => {
      if (free === 0) return void queue.push(answer);
      free -= 1;
      use(answer);
    };
  },

  // The request that finds the settings older than FRESH_MS reloads them, which takes RELOAD_MS.
  // It holds a lock meanwhile, for which all others wait.
  lock() {
    const fresh = setting("FRESH_MS");
    let loaded = performance.now();
    /** @type {(() => void)[] | null} */
    let waiting = null;
    const unlock = () => {
      waiting?.forEach((answer) => answer());
      [waiting, loaded] = [null, performance.now()];
    };
    return ({ arrived, answer }) => {
      if (!waiting && arrived - loaded > fresh) {
        waiting = [];
        setTimeout(unlock, setting("RELOAD_MS"));
      }
      if (waiting) waiting.push(answer);
      else answer();
    };
  },

  // It logs each request in memory. After LINES, they are dropped, or with FLUSH they are
  // compressed and written to disk.
  log() {
    const most = setting("LINES");
    const file = join(process.env.SCRATCH_DIR ?? ".", "access.log.gz");
    const trace = () => Array.from({ length: 12 }, Math.random).join(" ");
    const traces = Array.from({ length: 1000 }, trace);
    /** @type {string[]} */
    let lines = [];
    return ({ path, arrived, answer }) => {
      lines.push(`${arrived} ${path} ${traces[lines.length % traces.length]}`);
      if (lines.length === most) {
        if (setting("FLUSH")) {
          const descriptor = openSync(file, "w");
          writeSync(descriptor, gzipSync(lines.join("\n"), { level: 9 }));
          fsyncSync(descriptor);
          closeSync(descriptor);
        }
        lines = [];
      }
      answer();
    };
  },

  // Answers leave a line for Node's threads to sign, and wait while BACKLOG are left.
  writer() {
    const backlog = setting("BACKLOG");
    /** @type {(() => void)[]} */
    const held = [];
    let left = 0;
    /** @param {string} path */
    const save = (path) => {
      left += 1;
      pbkdf2(path, "salt", setting("HASHES"), 32, "sha256", () => {
        left -= 1;
        held.shift()?.();
      });
    };
    return ({ path, answer }) => {
      const go = () => (save(path), answer());
      if (left < backlog) go();
      else held.push(go);
    };
  },

  // As under a container's CPU limit: after QUOTA_MS of CPU time, it stops until PERIOD_MS is over.
  throttle() {
    const [quota, period] = [setting("QUOTA_MS"), setting("PERIOD_MS")];
    let current = -1;
    let usedBefore = process.cpuUsage();
    return ({ arrived, answer }) => {
      if (Math.floor(arrived / period) !== current) {
        [current, usedBefore] = [Math.floor(arrived / period), process.cpuUsage()];
      }
      const { user, system } = process.cpuUsage(usedBefore);
      if ((user + system) / 1000 > quota) freeze(period - (arrived % period));
      answer();
    };
  },
});
