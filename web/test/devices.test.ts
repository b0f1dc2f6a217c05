import { Tape } from "@reprise/sdk";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { FIRE, LEFT, RIGHT, THRUST } from "../../games/asteroids/view/input/controls.ts";
import { button, framesPass, PHONE, phase, useBrowser } from "./support/browser.ts";
import { serve } from "./support/server.ts";

const visit = useBrowser();
const INPUT_BITS = 4;

const stageOf = (page: Page) => page.frameLocator("iframe").locator("body");

/** Lets the run go on for a while, ends it, and gives the inputs that were submitted. */
async function playOut(page: Page): Promise<number[]> {
  await framesPass(page, 20);
  const submitted = page.waitForRequest("**/v1/tickets/*/run");
  await page.keyboard.press("Escape");
  await button(page, "End run and submit").press("Enter");
  const { tape, frames } = (await submitted).postDataJSON();
  const inputs = Tape.decode(tape, frames, INPUT_BITS);
  return Array.from({ length: frames }, (_, frame) => Number(inputs.input(frame)));
}

test.each([
  ["desktop", {}, ["Keyboard", "Gamepad"]],
  ["phone", PHONE, ["Touch", "Gamepad"]],
])("the title screen of a %s lists the controls of its devices", async (_, device, listed) => {
  const page = await visit(`${(await serve()).url}/#/games/asteroids`, device);
  await phase(page, "ready");
  expect(await page.locator(".controls h3:visible").allTextContents()).toEqual(listed);
});

test("thumbs reach the tape, even if they land while the run is starting", async () => {
  const page = await visit(`${(await serve()).url}/#/games/asteroids`, PHONE);
  await phase(page, "ready");
  const start = await stageOf(page).evaluateHandle(() => {
    const gate = { fingers: 0, open() {} };
    const opened = new Promise<void>((resolve) => Object.assign(gate, { open: resolve }));
    const instantiate = WebAssembly.instantiate;
    Object.assign(WebAssembly, {
      instantiate: (...args: Parameters<typeof instantiate>) =>
        opened.then(() => instantiate(...args)),
    });
    addEventListener("pointerdown", () => gate.fingers++);
    addEventListener("pointerup", () => gate.fingers--);
    for (const loss of ["pointercancel", "blur"]) addEventListener(loss, () => (gate.fingers = 0));
    return gate;
  });
  await button(page, "Play").tap();
  await phase(page, "playing");
  await page.locator("iframe").tap();

  const screen = await page.context().newCDPSession(page);
  const touch = (type: "touchStart" | "touchMove", stickX: number) =>
    screen.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: [stickX, 300].map((x, id) => ({ id, x, y: 700 })),
    });
  // A touch that the browser takes back is rightly let go, so the thumbs land until they stay.
  const land = async () => {
    await start.evaluate((gate) => (gate.fingers = 0));
    await touch("touchStart", 80);
    await touch("touchMove", 140);
    await framesPass(page, 20);
    const fingers = await start.evaluate((gate) => gate.fingers);
    if (fingers !== 2) {
      await screen.send("Input.dispatchTouchEvent", { type: "touchCancel", touchPoints: [] });
      await page.locator("iframe").tap();
    }
    return fingers;
  };
  await expect.poll(land).toBe(2);
  await start.evaluate((gate) => gate.open());
  expect(await playOut(page)).toContain(RIGHT | FIRE);
});

test("a gamepad's stick and buttons reach the tape", async () => {
  const page = await visit(`${(await serve()).url}/#/games/asteroids`);
  await phase(page, "ready");
  await stageOf(page).evaluate(() => {
    // This throws unless the page allows its stage the real ones.
    navigator.getGamepads();
    const pad = { axes: [-1, 0], buttons: [{ pressed: true }, { pressed: true }] };
    Object.assign(navigator, { getGamepads: () => [null, pad] });
  });
  await button(page, "Play").click();
  await phase(page, "playing");
  expect(await playOut(page)).toContain(LEFT | THRUST | FIRE);
});
