import cluster from "node:cluster";
import { availableParallelism } from "node:os";

import { createApp } from "./app.js";

const workers = Number(process.env.WORKERS ?? availableParallelism());
if (!Number.isInteger(workers) || workers < 1) {
  throw new RangeError("WORKERS must be a whole number, 1 or more");
}

if (workers > 1 && cluster.isPrimary) {
  // A cluster that has lost a worker is no longer the target that was asked for.
  cluster.on("exit", () => process.exit(1));
  for (let i = 0; i < workers; i++) cluster.fork();
} else {
  const app = createApp(Math.ceil(Number(process.env.DB_POOL_SIZE) / workers));
  await app.listen({ host: process.env.HOST, port: Number(process.env.PORT), backlog: 4096 });
}
