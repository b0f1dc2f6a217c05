import { setTimeout } from "node:timers/promises";
import { type Cartridge, Client, GameInstance, TapeWriter, type Ticket } from "@reprise/sdk";

/** The server takes a run that is this much longer than its ticket is old. */
const SLACK_MS = 2_000;

/** Inputs of three bits, each held for an uneven 7 to 18 frames. No signal minds them. */
export function byHand(seed: number, frames: number): bigint[] {
  let state = seed;
  const below = (limit: number) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return (state >>> 8) % limit;
  };
  const inputs: bigint[] = [];
  for (let held = 0; inputs.length < frames; held = (held + 1 + below(7)) % 8) {
    // Bit 2 stays clear, so the walker never stumbles.
    inputs.push(...Array(7 + below(12)).fill(BigInt((held & 3) | ((held & 4) << 1))));
  }
  return inputs.slice(0, frames);
}

/** The same, with bit 3 tapped twenty times a second. */
export function byMachine(seed: number, frames: number): bigint[] {
  return byHand(seed, frames).map((input, frame) => (input & 7n) | (frame % 3 === 0 ? 8n : 0n));
}

/** A new player, who plays whatever inputs they are handed. */
export async function contestant(url: string, game: string, name: string) {
  const client = new Client({ url });
  const { id } = await client.rename(name);
  const manifest = await client.manifest(game, (await client.game(game)).version);
  const module = await WebAssembly.compile(await client.module(manifest));
  const cartridge: Cartridge = { module, manifest };

  /** Stops where the game does. */
  async function rehearse({ seed }: Ticket, inputs: bigint[]) {
    const instance = await GameInstance.start(cartridge, seed);
    const tape = new TapeWriter(manifest.input_bits);
    for (const input of inputs) {
      if (instance.over) break;
      instance.step(input);
      tape.push(input);
    }
    return { frames: tape.frames, tape: tape.encode(), claimed: instance.stats() };
  }

  /** Takes as long as the run does, less the slack. */
  async function submit(ticket: Ticket, inputs: bigint[]) {
    const recording = await rehearse(ticket, inputs);
    const lengthMs = (1000 * recording.frames) / (manifest.tick_rate ?? Number.POSITIVE_INFINITY);
    await setTimeout(Math.max(Date.parse(ticket.issued_at) + lengthMs - SLACK_MS - Date.now(), 0));
    return client.submit({ game, ticket, ...recording });
  }

  const ticket = (challenge?: string) =>
    challenge ? client.attempt(manifest, challenge, crypto.randomUUID()) : client.ticket(manifest);
  const play = async (inputs: bigint[]) => submit(await ticket(), inputs);
  return { id, name, client, ticket, rehearse, submit, play };
}

export type Contestant = Awaited<ReturnType<typeof contestant>>;
