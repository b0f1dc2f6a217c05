import { expect, test } from "vitest";
import { example, output } from "./support/binaries.ts";
import { serve, walker } from "./support/server.ts";

test("the manual's example runs in Node on the built package, and prints what it says", async () => {
  const { url } = await serve(await walker());
  await output("node_modules/.bin/tsc", ["--project", "sdk/js/tsconfig.build.json"]);
  const { code, after } = await example("rank.mjs");
  const script = ["--input-type=module", "--eval", code];
  const printed = await output(process.execPath, script, { REPRISE_URL: url });
  expect(after).toContain(`\`\`\`text\n${printed}\`\`\``);
});
