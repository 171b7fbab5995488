import { join } from "node:path";

const { SCRATCH_DIR, FILE_IO, WORKERS = "1" } = process.env;

if (!SCRATCH_DIR) refuse("SCRATCH_DIR must name a folder for the documents.");
if (FILE_IO !== "sync" && FILE_IO !== "async") refuse("FILE_IO must be sync or async.");
if (!/^[1-9]\d{0,2}$/.test(WORKERS)) refuse("WORKERS must be a whole number from 1 to 999.");

export const fileIo = FILE_IO;
export const workers = Number(WORKERS);
export const seedFolder = join(SCRATCH_DIR, "seed");
export const documentFolder = join(SCRATCH_DIR, "documents");

/** The study's split string. Every line begins with it, so a read sorts the lines. */
export const SEPARATOR = "This is text that is";

/**
 * @param {string} message
 * @returns {never}
 */
function refuse(message) {
  console.error(message);
  process.exit(1);
}
