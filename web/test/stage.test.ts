import { expect, test } from "vitest";
import { button, useBrowser } from "./support/browser.ts";
import { serve, walker } from "./support/server.ts";

const visit = useBrowser();

test("a stage whose policy a proxy has dropped runs no view script", async () => {
  const { url } = await serve(await walker());
  const page = await visit("about:blank");
  await page.route("**/stage.html", async (route) => {
    await route.fulfill({ contentType: "text/html", body: await (await route.fetch()).text() });
  });
  await page.goto(url);
  await page.getByRole("alert").getByText("without its content security policy").waitFor();
});

/** A view that swaps the recording in the stage's message for `recording`. */
const forging = (recording: string) => `
  const post = MessagePort.prototype.postMessage;
  MessagePort.prototype.postMessage = function (event) {
    post.call(this, event.type === "ended" ? { ...event, recording: ${recording} } : event);
  };
  export default () => ({ input: () => 15n, draw() {} });`;

test.each([
  ["has no default export", "export const view = 1;", "default export is not a function"],
  ["sends nonsense", forging("{ frames: -1 }"), "malformed message"],
  [
    "sends a tape of the wrong length",
    forging('{ frames: 9, tape: "IQM=" }'),
    "a tape of 9 frames",
  ],
])("a view that %s breaks its stage, and submits nothing", async (_, view, cause) => {
  const { url, client } = await serve({ ...(await walker()), view });
  const page = await visit(url);
  await page.locator("[data-phase=ready], [data-phase=broken]").waitFor();
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText(cause).waitFor();
  expect((await client.board("walker", "main")).entries).toEqual([]);
});

test("when a module traps, the frames before the trap are ranked", async () => {
  const { url, client } = await serve(await walker("walker-imports.toml"));
  const page = await visit(url, { expectedErrors: /env\.sin/ });
  await button(page, "Play").click();
  await page.getByText("it called the import env.sin").waitFor();
  await page.getByRole("dialog").getByText("rank 1").waitFor();
  const [entry] = (await client.board("walker-imports", "main")).entries;
  expect(await client.replay(entry?.run ?? "")).toMatchObject({ frames: 5 });
});
