import cluster from "node:cluster";
import { createServer } from "node:http";
import { availableParallelism } from "node:os";

import { createApp } from "./app.js";

const wanted = process.env.WORKERS ?? 1;
const workers = wanted === "auto" ? availableParallelism() : Number(wanted);
if (!Number.isInteger(workers) || workers < 1) {
  throw new RangeError("WORKERS must be a whole number, 1 or more, or auto");
}

if (workers > 1 && cluster.isPrimary) {
  // A cluster that has lost a worker is no longer the target that was asked for.
  cluster.on("exit", () => process.exit(1));
  for (let i = 0; i < workers; i++) cluster.fork();
} else {
  const poolSize = Math.ceil(Number(process.env.DB_POOL_SIZE) / workers);
  // Connections sit idle while the other targets have their turn.
  const server = createServer({ keepAliveTimeout: 3_600_000 }, createApp(poolSize));
  server.listen({ host: process.env.HOST, port: Number(process.env.PORT), backlog: 4096 });
}
