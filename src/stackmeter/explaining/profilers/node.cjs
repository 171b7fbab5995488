// Preloaded into every Node process and worker thread of a server. Files in its own folder give it
// orders, and it answers with files that are named after its thread.
"use strict";

const fs = require("node:fs");
const inspector = require("node:inspector");
const path = require("node:path");

const SAMPLE_MICROSECONDS = 1000;
const POLL_MILLISECONDS = 25;
const MOST_INLINED_BYTES = 27;
const thread = path.basename(fs.readlinkSync("/proc/thread-self"));

/**
 * @param {string} name
 * @param {() => void} act
 */
function onceThereIs(name, act) {
  const timer = setInterval(() => {
    if (fs.existsSync(path.join(__dirname, name))) {
      clearInterval(timer);
      act();
    }
  }, POLL_MILLISECONDS).unref();
}

/**
 * @param {string} ending
 * @param {string} content
 */
function answer(ending, content) {
  const file = path.join(__dirname, `${thread}.${ending}`);
  fs.writeFileSync(`${file}.draft`, content);
  fs.renameSync(`${file}.draft`, file);
}

// V8 puts most of an inlined function's time down to its caller, and two processes inline
// differently. So only the likes of getters are inlined. This waits for the main module to load,
// since a changed flag makes V8 refuse cached code.
setImmediate(() => {
  const v8 = require("node:v8");
  v8.setFlagsFromString(`--max-inlined-bytecode-size=${MOST_INLINED_BYTES}`);
  if (parseInt(process.versions.node) >= 22) {
    v8.setFlagsFromString(`--max-maglev-inlined-bytecode-size=${MOST_INLINED_BYTES}`);
  }
}).unref();

// It runs from the start, since it would not know a long loop that had been compiled before.
const session = new inspector.Session();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.setSamplingInterval", { interval: SAMPLE_MICROSECONDS });
session.post("Profiler.start");

onceThereIs("begin", () => {
  if (!fs.existsSync(path.join(__dirname, `${process.pid}.wanted`))) {
    session.disconnect();
    return;
  }
  answer("began", "");
  onceThereIs("end", () => {
    session.post("Profiler.stop", (_, done) => answer("cpuprofile", JSON.stringify(done.profile)));
  });
});
