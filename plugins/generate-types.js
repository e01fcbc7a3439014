// Writes bridge.d.ts from the bridge's OpenAPI description. With --check, fails if the file is out of date.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { compile } from "json-schema-to-typescript";

const FILE = "bridge.d.ts";
const DESCRIBE = "import json; from mailaudit.server.bridge.server import bare_api; print(json.dumps(bare_api().openapi()))";

// Each property's title would become a type of its own.
const withoutTitles = (key, value) => (key === "title" && typeof value === "string" ? undefined : value);
// The generator knows only the older spelling of tuples.
const description = execFileSync("python", ["-c", DESCRIBE], { encoding: "utf8" }).replaceAll('"prefixItems"', '"items"');
const { schemas } = JSON.parse(description.replaceAll("#/components/schemas/", "#/definitions/"), withoutTitles).components;
const properties = Object.fromEntries(Object.keys(schemas).map((name) => [name, { $ref: `#/definitions/${name}` }]));
const types = await compile({ type: "object", properties, definitions: schemas }, "Schemas", {
  additionalProperties: false,
  bannerComment: "// Generated from the bridge's OpenAPI description by `npm run types`.",
  maxItems: -1,
});

if (!process.argv.includes("--check")) writeFileSync(FILE, types);
else if (readFileSync(FILE, "utf8") !== types) {
  console.error(`${FILE} is out of date. In plugins/, run: npm run types`);
  process.exit(1);
}
