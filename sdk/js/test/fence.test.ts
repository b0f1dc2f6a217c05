import { expect, test, vi } from "vitest";
import { memoryDatabase } from "../src/storage/memory.ts";
import type { Store } from "../src/storage/tables.ts";
import { fenced } from "../src/tabs/fence.ts";

test("an owner that slept through the clearing of the site's data is deposed by the next", async () => {
  const store: Store = memoryDatabase();
  const onDeposed = vi.fn();
  const write = (owner: Store, tape: string) => owner.write((it) => it.put("tapes", "t", tape));
  const first = fenced(store, onDeposed);
  await write(first, "first");

  await store.write((stored) => stored.delete("owner", "fence"));
  await write(
    fenced(store, () => {}),
    "second",
  );
  await expect(write(first, "stale")).rejects.toThrow("another tab has taken over");
  expect(onDeposed).toHaveBeenCalledOnce();
  expect(await store.read((stored) => stored.get("tapes", "t"))).toBe("second");
});
