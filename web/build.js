// Bundles the site and each bundled game's view into the folder that the server embeds.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

/** `cargo xtask generate` builds it, and the SDK's package is made from this copy. */
const MODULE = "reprise.wasm";

const root = join(import.meta.dirname, "..");
const generated = join(root, "crates/reprise-server/generated");
const site = join(generated, "site");
const options = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2022", "safari16"],
  logLevel: "warning",
};

async function buildPages() {
  for (const name of await readdir(site)) if (name !== MODULE) await rm(join(site, name));
  await cp(join(root, "web/static"), site, { recursive: true });
  await build({
    ...options,
    outdir: site,
    entryPoints: [
      { in: "web/src/site/main.tsx", out: "site" },
      { in: "web/src/styles/site.css", out: "site" },
      { in: "web/src/console/main.tsx", out: "console" },
      { in: "web/src/styles/console.css", out: "console" },
      { in: "sdk/js/src/script.ts", out: "reprise" },
      { in: "web/src/reference/main.tsx", out: "api" },
      { in: "web/src/styles/reference.css", out: "api" },
    ],
  });
}

/** It is one file, because no service worker answers the requests of a page that has no origin. */
async function buildStage() {
  const bundle = async (entry) =>
    (await build({ ...options, entryPoints: [entry], write: false })).outputFiles[0].text;
  const head = [
    '<meta charset="utf-8"><title>Stage</title>',
    `<style>${await bundle("web/src/styles/stage.css")}</style>`,
    `<script type="module">${await bundle("web/src/stage/main.ts")}</script>`,
  ];
  const page = `<!doctype html><html lang="en"><head>${head.join("")}</head><body></body></html>\n`;
  await writeFile(join(site, "stage.html"), page);
}

/** It names each file's digest, so a change to any of them makes browsers fetch the release. */
async function buildServiceWorker() {
  const digest = (bytes) => `sha256-${createHash("sha256").update(bytes).digest("base64")}`;
  const files = {};
  for (const name of (await readdir(site)).sort()) {
    // `reprise.js` is for pages on other hosts.
    if (/^(console|api)\./.test(name) || name === "reprise.js") continue;
    files[name === "index.html" ? "/" : `/${name}`] = digest(await readFile(join(site, name)));
  }
  await build({
    ...options,
    format: "iife",
    entryPoints: ["web/src/worker/main.ts"],
    outfile: join(site, "service-worker.js"),
    define: {
      FILES: JSON.stringify(files),
      RELEASE: JSON.stringify(digest(JSON.stringify(files))),
    },
  });
}

/** What `reprise game dev` adds to the site. */
async function buildWorkbench() {
  await build({
    ...options,
    format: "iife",
    outdir: join(generated, "workbench"),
    entryPoints: ["page.ts", "page.css", "worker.ts"].map((name) => `web/src/workbench/${name}`),
  });
}

async function buildViews() {
  for (const game of await readdir(join(root, "games"))) {
    const view = join(root, "games", game, "view/main.ts");
    const outfile = join(generated, "games", game, "view.js");
    if (existsSync(view)) await build({ ...options, entryPoints: [view], outfile });
  }
}

await buildPages();
await buildStage();
await buildServiceWorker();
await buildWorkbench();
await buildViews();
