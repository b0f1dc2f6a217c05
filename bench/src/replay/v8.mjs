// The V8 side of the replay benchmark. The first line of input describes the games; each later
// line asks for one timed replay of them all.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

function prepare({ module, driver, rules, stats, games }) {
  const gameModule = new WebAssembly.Module(readFileSync(module));
  const driverModule = new WebAssembly.Module(Uint8Array.from(driver));
  return games.map(({ seed, inputs }) => {
    const tape = Uint16Array.from(inputs);
    return () => {
      const game = new WebAssembly.Instance(gameModule).exports;
      const loop = new WebAssembly.Instance(driverModule, { game }).exports;
      for (const [index, value] of rules.entries()) game.reprise_rule(index, BigInt(value));
      game.reprise_init(BigInt(seed));
      new Uint16Array(loop.inputs.buffer).set(tape);
      const start = performance.now();
      loop.play(tape.byteLength);
      const steppingMs = performance.now() - start;
      return { steppingMs, stats: stats.map((_, index) => Number(game.reprise_stat(index))) };
    };
  });
}

function time(replays) {
  const start = process.cpuUsage();
  const results = replays.map((replay) => replay());
  const { user, system } = process.cpuUsage(start);
  return {
    cpu_seconds: (user + system) / 1e6,
    stepping_seconds: results.reduce((sum, { steppingMs }) => sum + steppingMs, 0) / 1e3,
    stats: results.map(({ stats }) => stats),
  };
}

let replays;
for await (const line of createInterface({ input: process.stdin })) {
  if (replays) console.log(JSON.stringify(time(replays)));
  else replays = prepare(JSON.parse(line));
}
