import { type SpawnOptionsWithoutStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { expect, onTestFinished } from "vitest";

/** A command that runs until it is interrupted, as its terminal shows it. */
export function start(program: string, args: string[], options: SpawnOptionsWithoutStdio = {}) {
  const child = spawn(program, args, options);
  const exited = once(child, "close");
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      printed += chunk;
    });
  }
  async function interrupt(): Promise<unknown> {
    child.kill("SIGINT");
    return (await exited)[0];
  }
  onTestFinished(async () => void (await interrupt()));
  return {
    interrupt,
    /** Waits for the pattern, and gives its first group. */
    async says(pattern: RegExp): Promise<string> {
      await expect.poll(() => printed).toMatch(pattern);
      return pattern.exec(printed)?.[1] ?? "";
    },
  };
}

export async function edit(path: string, from: string, to: string): Promise<void> {
  const text = await readFile(path, "utf8");
  expect(text).toContain(from);
  await writeFile(
    path,
    text.replace(from, () => to),
  );
}
