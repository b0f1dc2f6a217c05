import { browserStore, Client, type Manifest, Submissions } from "@reprise/sdk";
import type { StageSetup } from "../protocol.ts";

export const client = new Client({ url: location.origin, store: browserStore() });
export const submissions = new Submissions(client);
/** The runs that earlier visits left without a verdict. */
export const leftOver = submissions.list().map(({ run }) => run);

/** What the stage needs of a game version, unless that version has nothing to show. */
export async function stageSetup(manifest: Manifest): Promise<StageSetup | undefined> {
  if (!manifest.has_view) return undefined;
  return { manifest, module: await client.module(manifest), viewUrl: client.viewUrl(manifest) };
}
