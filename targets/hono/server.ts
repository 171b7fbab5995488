import cluster from "node:cluster";

import { createApp } from "./app";

const workers = Number(Bun.env.WORKERS ?? 1);
if (!Number.isInteger(workers) || workers < 1) {
  throw new RangeError("WORKERS must be a whole number, 1 or more");
}

if (workers > 1 && cluster.isPrimary) {
  // A cluster that has lost a worker is no longer the target that was asked for.
  cluster.on("exit", () => process.exit(1));
  for (let i = 0; i < workers; i++) cluster.fork();
} else {
  const app = await createApp(Math.ceil(Number(Bun.env.DB_POOL_SIZE) / workers));
  Bun.serve({
    fetch: app.fetch,
    hostname: Bun.env.HOST,
    port: Number(Bun.env.PORT),
    reusePort: workers > 1,
    idleTimeout: 0, // connections sit idle while the other targets have their turn
  });
}
