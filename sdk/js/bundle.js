// Completes `dist` with the WebAssembly module, and with the whole SDK as one script for pages that
// have no bundler. Prints what the two cost a player, as one line of JSON.

import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const here = (path) => join(import.meta.dirname, path);
const [script, module] = [here("dist/reprise.js"), here("dist/reprise.wasm")];

await build({
  entryPoints: [here("src/script.ts")],
  outfile: script,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2022", "safari16"],
  logLevel: "warning",
});
await copyFile(here("../../crates/reprise-server/generated/site/reprise.wasm"), module);

const gzipped = async (file) => gzipSync(await readFile(file), { level: 9 }).length;
const kib = (bytes) => Math.ceil((bytes / 1024) * 10) / 10;
const [scriptBytes, moduleBytes] = [await gzipped(script), await gzipped(module)];
console.log(
  JSON.stringify({
    sdk_gzip_kib: kib(scriptBytes + moduleBytes),
    script_gzip_kib: kib(scriptBytes),
    module_gzip_kib: kib(moduleBytes),
  }),
);
