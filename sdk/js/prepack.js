// Readies the folder for `npm pack`: nothing left of an earlier build, and the licences at hand.

import { copyFile, rm } from "node:fs/promises";
import { join } from "node:path";

const here = (path) => join(import.meta.dirname, path);

await rm(here("dist"), { recursive: true, force: true });
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  await copyFile(here(`../../${name}`), here(name));
}
