// Preloaded into a Node server, it wastes the share LOSS of the time that the server is busy.
// A share holds while the machine changes speed, which a fixed time for each request would not.
import { subscribe } from "node:diagnostics_channel";
import { performance } from "node:perf_hooks";

const loss = Number(process.env.LOSS);
const busyMilliseconds = () => performance.eventLoopUtilization().active;
let busyBefore = 0;
let wasted = 0;

subscribe("http.server.request.start", () => {
  busyBefore ||= busyMilliseconds();
  const began = performance.now();
  const until = began + loss * (busyMilliseconds() - busyBefore) - wasted;
  let now = began;
  while (now < until) now = performance.now();
  wasted += now - began;
});
