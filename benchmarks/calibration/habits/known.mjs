// The habits that the measuring method was designed for.
import { compute, freeze, serve, setting } from "./serving.mjs";

/** Gives a function that is true on every EVERY-th call. */
function nowAndThen() {
  const every = setting("EVERY");
  let calls = 0;
  return () => ++calls % every === 0;
}

serve({
  // One request in EVERY waits for MS, alone.
  stall() {
    const isUnlucky = nowAndThen();
    return ({ answer }) => (isUnlucky() ? setTimeout(answer, setting("MS")) : answer());
  },

  // After EVERY requests, everything stops for MS.
  pause() {
    const isDue = nowAndThen();
    return ({ answer }) => {
      if (isDue()) freeze(setting("MS"));
      answer();
    };
  },

  // It earns SHARE of a millisecond's work in each millisecond, and can save up to BURST.
  bucket() {
    const [share, burst] = [setting("SHARE"), setting("BURST")];
    let credit = burst;
    let settled = performance.now();
    return ({ arrived, answer }) => {
      const now = performance.now();
      credit = Math.min(burst, credit + (now - settled) * share) - (now - arrived);
      settled = now;
      if (credit < 0) setTimeout(answer, -credit / share);
      else answer();
    };
  },

  // It keeps the SIZE paths that were used last. Any other costs MISS units.
  cache() {
    const [size, miss] = [setting("SIZE"), setting("MISS")];
    const oldestFirst = new Set();
    return ({ path, answer }) => {
      const wasKept = oldestFirst.delete(path);
      oldestFirst.add(path);
      if (!wasKept) compute(miss);
      if (oldestFirst.size > size) {
        const [oldest] = oldestFirst;
        oldestFirst.delete(oldest);
      }
      answer();
    };
  },

  // A request puts off DEFERRED units. Every MS, all that was put off is done.
  batch() {
    let waiting = 0;
    setInterval(() => {
      compute(waiting * setting("DEFERRED"));
      waiting = 0;
    }, setting("MS"));
    return ({ answer }) => {
      waiting += 1;
      answer();
    };
  },
});
