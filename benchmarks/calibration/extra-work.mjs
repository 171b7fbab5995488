// Preloaded into a Node server, it spends EXTRA_MICROSECONDS on each request.
import { subscribe } from "node:diagnostics_channel";

const extraMilliseconds = Number(process.env.EXTRA_MICROSECONDS) / 1000;

subscribe("http.server.request.start", () => {
  const until = performance.now() + extraMilliseconds;
  while (performance.now() < until);
});
