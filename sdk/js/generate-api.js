// Writes the API's types from the server's OpenAPI document. With --check, only compares them.

import { readFile, writeFile } from "node:fs/promises";
import openapiTypes, { astToString } from "openapi-typescript";
import ts from "typescript";

const source = new URL("../../docs/openapi.json", import.meta.url);
const target = new URL("src/api/schema.ts", import.meta.url);
const HEADER = "// Generated from docs/openapi.json by `npm run build`. Do not edit.\n\n";

/** A game's numbers use all 64 bits. Counts, which have a minimum, stay far below 2^53. */
function exactIntegers({ format, minimum }) {
  const isExact = format === "int64" && minimum === undefined;
  return isExact ? ts.factory.createKeywordTypeNode(ts.SyntaxKind.BigIntKeyword) : undefined;
}

const { openapi, info, components } = JSON.parse(await readFile(source, "utf8"));
components.schemas.Entry.properties.rank.minimum ??= 1;
const schemas = { openapi, info, components: { schemas: components.schemas } };
const text = HEADER + astToString(await openapiTypes(schemas, { transform: exactIntegers }));

if (!process.argv.includes("--check")) {
  await writeFile(target, text);
} else if (text !== (await readFile(target, "utf8"))) {
  console.error("sdk/js/src/api/schema.ts is stale: run `npm run build`");
  process.exitCode = 1;
}
