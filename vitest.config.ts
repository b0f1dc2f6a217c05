import { join } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@reprise/sdk": join(import.meta.dirname, "sdk/js/src/index.ts") } },
  test: {
    // Every wait is for a condition. These bounds only end a test that would otherwise hang.
    testTimeout: 300_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 90_000 } },
    // Each of the site's test files runs a browser and a server.
    fileParallelism: false,
    projects: [
      { extends: true, test: { name: "sdk", include: ["sdk/js/test/*.test.ts"] } },
      { extends: true, test: { name: "web", include: ["web/test/*.test.ts"] } },
    ],
  },
});
