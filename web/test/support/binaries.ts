import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";

export const ROOT = join(import.meta.dirname, "../../..");
export const REPRISE = process.env.REPRISE_BIN ?? join(ROOT, "target/debug/reprise");
export const BOT = process.env.ASTEROIDS_BOT_BIN ?? join(ROOT, "target/debug/asteroids-bot");
export const STORM = process.env.STORM_BIN ?? join(ROOT, "target/debug/examples/storm");

export async function output(program: string, args: string[], env = {}): Promise<string> {
  const options = { cwd: ROOT, env: { ...process.env, ...env } };
  return (await promisify(execFile)(program, args, options)).stdout;
}

/** A folder that lasts as long as the test. */
export async function scratchFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "reprise-web-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** The block of the SDK's manual that opens with `// NAME`, and the text that follows it. */
export async function example(name: string): Promise<{ code: string; after: string }> {
  const manual = await readFile(join(ROOT, "docs/sdk.md"), "utf8");
  const [, rest] = manual.split(`\`\`\`js\n// ${name}\n`);
  if (!rest) throw new Error(`docs/sdk.md has no example named ${name}`);
  const end = rest.indexOf("```");
  return { code: rest.slice(0, end), after: rest.slice(end) };
}
