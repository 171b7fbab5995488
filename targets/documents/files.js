// The one thing in which the servers differ: whether file I/O blocks the event loop.
import { appendFile, appendFileSync, constants, readFile, readFileSync } from "node:fs";
import { fileIo } from "./settings.js";

/**
 * @typedef {(error: NodeJS.ErrnoException | null, text?: string) => void} Done
 * @typedef {object} Files
 * @property {(path: string, done: Done) => void} read
 * @property {(path: string, line: Buffer, done: Done) => void} append
 */

// With O_APPEND the kernel places each write, so workers cannot overwrite one another.
// Without O_CREAT the set of documents stays the one that `reset` restores.
// Node takes flags as a number too, though its typings do not say so.
const APPEND = /** @type {{}} */ ({ flag: constants.O_WRONLY | constants.O_APPEND });

/** @type {Files} */
const asynchronous = {
  read: (path, done) => readFile(path, "utf8", done),
  append: (path, line, done) => appendFile(path, line, APPEND, done),
};

/** @type {Files} */
const synchronous = {
  read: (path, done) => now(() => readFileSync(path, "utf8"), done),
  append: (path, line, done) => now(() => void appendFileSync(path, line, APPEND), done),
};

export const files = fileIo === "sync" ? synchronous : asynchronous;

/**
 * @param {() => string | undefined} operation
 * @param {Done} done
 */
function now(operation, done) {
  let text;
  try {
    text = operation();
  } catch (error) {
    done(/** @type {NodeJS.ErrnoException} */ (error));
    return;
  }
  done(null, text);
}
