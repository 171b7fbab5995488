// Writes the documents that every trial begins from, and a copy for `reset` to restore.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SEPARATOR, documentFolder, seedFolder } from "./settings.js";

const DOCUMENTS = 30;
const LINES = 1000; // the mean length that the study's files reach in its charted run
const STRIDE = 37; // shares no factor with LINES, so each line comes once, out of order

mkdirSync(seedFolder);
for (let number = 1; number <= DOCUMENTS; number++) {
  const name = `document-${String(number).padStart(2, "0")}`;
  const lines = Array.from({ length: LINES }, (_, index) => {
    const line = String(((index + 1) * STRIDE) % LINES).padStart(3, "0");
    return `${SEPARATOR} line ${line} of ${name}\n`;
  });
  writeFileSync(join(seedFolder, name), lines.join(""));
}
cpSync(seedFolder, documentFolder, { recursive: true });
