import { type Cartridge, GameInstance, verify } from "@reprise/sdk";
import { expect, test, vi } from "vitest";
import { assemble, walker } from "./support/games.ts";

/** Each call appends a digit to the one stat. Drawing, and the input 1, call the import. */
const LOGBOOK = `(module
  (import "canvas" "dot" (func $dot (param i32)))
  (memory (export "memory") 1)
  (data (i32.const 8) "\\02\\00\\00\\00\\07\\00\\00\\00\\ff\\ff\\ff\\ff")
  (global $log (mut i64) (i64.const 0))
  (func $note (param i64)
    (global.set $log (i64.add (i64.mul (global.get $log) (i64.const 10)) (local.get 0))))
  (func (export "_initialize") (call $note (i64.const 9)))
  (func (export "reprise_rule") (param i32 i64)
    (call $note (i64.extend_i32_u (local.get 0))) (call $note (local.get 1)))
  (func (export "reprise_init") (param i64) (call $note (local.get 0)))
  (func (export "reprise_step") (param i64) (result i32)
    (if (i64.eq (local.get 0) (i64.const 1)) (then (call $dot (i32.const 0))))
    (call $note (local.get 0)) (i32.const 0))
  (func (export "reprise_stat") (param i32) (result i64) (global.get $log))
  (func (export "reprise_draw") (result i32) (call $dot (i32.const 42)) (i32.const 8)))`;

async function logbook(imports?: WebAssembly.Imports): Promise<GameInstance> {
  const rules = [5n, 6n].map((value) => ({ name: `rule ${value}`, value }));
  const cartridge: Cartridge = {
    module: await WebAssembly.compile(await assemble(LOGBOOK)),
    manifest: { input_bits: 4, stats: ["log"], rules, limits: { max_frames: 100 } },
    imports,
  };
  return GameInstance.start(cartridge, "7");
}

test("a module is initialised, given its rules in order, seeded, then stepped", async () => {
  const game = await logbook();
  game.step(8n);
  expect(game.stat("log")).toBe(9_05_16_7_8n);
  expect(() => game.stat("nope")).toThrow('no stat named "nope"');
});

test("drawing may call an import that the view supplies, and stepping may not", async () => {
  const dot = vi.fn();
  const game = await logbook({ canvas: { dot } });
  expect([...game.scene()]).toEqual([7, -1]);
  expect(() => game.step(1n)).toThrow("canvas.dot");
  expect(dot.mock.calls).toEqual([[42]]);
});

test("an import that nobody supplies throws its name", async () => {
  const game = await logbook();
  expect(() => game.scene()).toThrow("canvas.dot, which the view does not supply");

  const take = { seed: "1", frames: 6, tape: "EDJU" };
  await expect(verify(await walker("walker-imports.toml"), take)).rejects.toThrow(
    /frame 5.*env\.sin/,
  );
});
