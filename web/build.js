// Bundles the site and each bundled game's view into the folder that the server embeds.

import { existsSync } from "node:fs";
import { cp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const root = join(import.meta.dirname, "..");
const generated = join(root, "crates/reprise-server/generated");
const options = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2022", "safari16"],
  logLevel: "warning",
};

const site = join(generated, "site");
await rm(site, { recursive: true, force: true });
await cp(join(root, "web/static"), site, { recursive: true });
await build({
  ...options,
  outdir: site,
  entryPoints: [
    { in: "web/src/site/main.tsx", out: "site" },
    { in: "web/src/styles/site.css", out: "site" },
    { in: "web/src/console/main.tsx", out: "console" },
    { in: "web/src/styles/console.css", out: "console" },
    { in: "web/src/stage/main.ts", out: "stage" },
    { in: "web/src/styles/stage.css", out: "stage" },
  ],
});

for (const game of await readdir(join(root, "games"))) {
  const view = join(root, "games", game, "view/main.ts");
  const outfile = join(generated, "games", game, "view.js");
  if (existsSync(view)) await build({ ...options, entryPoints: [view], outfile });
}
