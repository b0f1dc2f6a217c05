import { appendFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { Tape } from "@reprise/sdk";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { output, REPRISE, ROOT, scratchFolder } from "./support/binaries.ts";
import { button, shownStats, useBrowser } from "./support/browser.ts";
import { act, goTo, logged, operatorOf, ranks, signIn } from "./support/console.ts";
import { byHand, byMachine, type Contestant, contestant } from "./support/contestant.ts";
import { serveFrom } from "./support/server.ts";

const visit = useBrowser();
const GAME = "asteroids";
const FRAMES = 600;

/** As docs/challenges.md says, but in a time zone where the day will not end meanwhile. */
async function setUpBoards(folder: string): Promise<string> {
  const manual = await readFile(join(ROOT, "docs/challenges.md"), "utf8");
  const [, command = "", daily = ""] =
    /```sh\nreprise (.*?)\n```.*?```toml\n(.*?)```/s.exec(manual) ?? [];
  const words = command.split(" ");
  const exported = join(folder, words.pop() ?? "");
  await output(REPRISE, [...words, exported]);
  const pastNoon = new Date().getUTCHours() - 12;
  const zone = `Etc/GMT${pastNoon < 0 ? "" : "+"}${pastNoon}`;
  const manifest = join(exported, "game.toml");
  await appendFile(manifest, `\n${daily.replace("Europe/Berlin", zone)}`);
  return manifest;
}

/** Every seed is the server's, so this looks for inputs whose score fixes the order of a board. */
async function playFor(
  player: Contestant,
  style: typeof byHand,
  [least, most]: [number, number],
  challenge?: string,
) {
  const ticket = await player.ticket(challenge);
  for (let seed = least * 1000; seed < (least + 20) * 1000; seed++) {
    const inputs = style(seed, FRAMES);
    const { score = 0n } = (await player.rehearse(ticket, inputs)).claimed;
    if (score >= least && score <= most) return player.submit(ticket, inputs);
  }
  throw new Error(`no inputs score ${least} to ${most} on the seed ${ticket.seed}`);
}

async function watchToTheEnd(page: Page): Promise<void> {
  await button(page, "8×").click();
  await page.locator(".transport").getByRole("button", { name: "Play" }).waitFor();
  const verified = await shownStats(page.getByRole("region", { name: "Run", exact: true }));
  await expect.poll(() => shownStats(page.locator(".readout"))).toEqual(verified);
}

test("an operator finds a bot and a stolen replay and bans both, and the boards pass an audit", async () => {
  const folder = await scratchFolder();
  const manifest = await setUpBoards(folder);
  const server = await serveFrom(folder, [manifest]);
  const { url, client } = server;
  const enter = (name: string) => contestant(url, GAME, name);
  const [alice, bob] = [await enter("Alice"), await enter("Bob")];
  const [bot, thief] = [await enter("Eve"), await enter("Mallory")];

  const thiefsTicket = await thief.ticket("daily");
  const [alicesDaily] = await Promise.all([
    playFor(alice, byHand, [200, 390], "daily"),
    playFor(bob, byHand, [0, 90], "daily"),
    playFor(bot, byMachine, [400, Number.POSITIVE_INFINITY]),
    playFor(alice, byHand, [200, 390]),
    playFor(thief, byHand, [100, 190]),
    playFor(bob, byHand, [0, 90]),
  ]);
  // The server keeps it from the thief, so it takes a file that Alice has passed around.
  await expect(thief.client.replay(alicesDaily.id)).rejects.toThrow("only its player");
  const stolen = await alice.client.replay(alicesDaily.id);
  const tape = Tape.decode(stolen.tape, stolen.frames, 4);
  const copy = Array.from({ length: tape.frames }, (_, frame) => tape.input(frame));
  await thief.submit(thiefsTicket, [...copy, ...byHand(1, 60)]);

  const { token } = await operatorOf(server);
  const board = await visit(`${url}/console.html#/games/${GAME}/main`);
  await signIn(board, token);
  await expect.poll(() => ranks(board)).toEqual(["1 Eve", "2 Alice", "3 Mallory", "4 Bob"]);

  const page = await visit(`${url}/console.html`);
  await signIn(page, token);
  const queue = page.getByRole("list", { name: "Runs" }).getByRole("listitem");
  await expect
    .poll(() => queue.allTextContents())
    .toEqual([
      expect.stringMatching(/^Malloryscore \d.*held.*Copied tape\. 100% .* by another player/),
      expect.stringMatching(
        /^Evescore \d.*ranked.*Inhuman input\..* bit 3.* too quick for a finger/,
      ),
    ]);

  const plot = page.getByRole("region", { name: "Inputs" });
  await queue.first().getByRole("link", { name: "Watch" }).click();
  await plot.getByText("Alice, earlier").waitFor();
  await watchToTheEnd(page);
  await act(page, "Ban player", { Reason: "Alice's tape" });
  await button(page, "Unban player").waitFor();
  expect(await button(page, "Approve run").count()).toBe(0);

  await goTo(page, "Review");
  await queue.getByRole("link", { name: "Watch" }).click();
  await plot.getByRole("button", { name: "Go to the flagged presses" }).click();
  await watchToTheEnd(page);
  await act(page, "Ban player", { Reason: "a bot" });

  await goTo(page, "Review");
  await page.getByText("Nothing to review.").waitFor();
  await expect.poll(() => ranks(board)).toEqual(["1 Alice", "2 Bob"]);
  const daily = (await client.board(GAME, "daily")).entries;
  expect(daily.map(({ rank, player }) => `${rank} ${player.name}`)).toEqual(["1 Alice", "2 Bob"]);
  await goTo(page, "Log");
  await expect
    .poll(async () => (await logged(page)).slice(0, 2))
    .toEqual(["Banned Eve", "Banned Mallory"]);

  const audit = async (url: string, board: string) => {
    const printed = await output(REPRISE, [
      "audit",
      url,
      "--game",
      GAME,
      "--board",
      board,
      "--json",
    ]);
    expect(JSON.parse(printed)).toMatchObject({ passed: true, entries: 2, runs_proved: 2 });
  };
  await audit(url, "main");

  // A challenge's replays are public only once it is over, so the operator ends it now.
  await Promise.all([page.close(), board.close()]);
  await server.stop();
  const ends = new Date(Math.ceil(Date.now() / 1000) * 1000).toISOString();
  await appendFile(manifest, `ends = ${ends}\ngrace_secs = 0\n`);
  const later = await serveFrom(folder, [manifest]);
  await expect.poll(async () => (await later.client.challenge(GAME, "daily")).state).toBe("final");
  await audit(later.url, "daily");
});
