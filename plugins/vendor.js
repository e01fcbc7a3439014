// Copies the view library into the add-on, which has no build step. With --check, fails if a copy is out of date.
import { copyFileSync, readFileSync } from "node:fs";
import process from "node:process";

const COPIES = {
  "node_modules/preact/dist/preact.mjs": "thunderbird/vendor/preact.js",
  "node_modules/preact/LICENSE": "thunderbird/vendor/preact-LICENSE.txt",
};

for (const [original, copy] of Object.entries(COPIES)) {
  if (!process.argv.includes("--check")) copyFileSync(original, copy);
  else if (!readFileSync(original).equals(readFileSync(copy))) {
    console.error(`${copy} is out of date. In plugins/, run: npm run vendor`);
    process.exit(1);
  }
}
