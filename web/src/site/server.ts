import { type Manifest, Reprise } from "@reprise/sdk";
import type { StageSetup } from "../protocol.ts";
import { sentence } from "./format.ts";

export const reprise = await Reprise.open({ url: location.origin }).catch((error) => {
  document.body.textContent = sentence(error);
  throw error;
});
export const { client } = reprise;

/** Whether `reprise game dev` serves this page, which it lets no browser keep. */
export const isOnWorkbench = document.querySelector('script[src^="/workbench/"]') !== null;

/** What the stage needs of a game version, unless that version has nothing to show. */
export async function stageSetup(manifest: Manifest): Promise<StageSetup | undefined> {
  if (!manifest.has_view) return undefined;
  const [module, view] = await Promise.all([client.module(manifest), client.view(manifest)]);
  return { manifest, module, view };
}
