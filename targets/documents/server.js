import cluster from "node:cluster";
import { createServer } from "node:http";
import { route } from "./routes.js";
import { workers } from "./settings.js";

if (workers > 1 && cluster.isPrimary) {
  for (let forked = 0; forked < workers; forked++) cluster.fork();
  // With a worker gone, this would no longer be the server that the report names.
  cluster.on("exit", () => process.exit(1));
} else {
  // Connections sit idle while the other targets have their turn.
  createServer({ keepAliveTimeout: 600_000 }, route).listen({
    host: process.env.HOST,
    port: Number(process.env.PORT),
    backlog: 4096,
  });
}
