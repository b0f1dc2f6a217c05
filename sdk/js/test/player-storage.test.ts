import { expect, test } from "vitest";
import { StorageError } from "../src/index.ts";
import { lentKeyring } from "../src/storage/lent.ts";

function saveData() {
  const items = new Map<string, string>();
  const storage = {
    isDown: false,
    async getItem(key: string) {
      if (storage.isDown) throw new Error("the portal is down");
      return items.get(key);
    },
    async setItem(key: string, value: string) {
      if (storage.isDown) throw new Error("the portal is down");
      items.set(key, value);
    },
  };
  return storage;
}

const add = (token: string) => (tokens: string[]) => [token, ...tokens];

test("changes made at once are all kept, for their server alone", async () => {
  const storage = saveData();
  const keyring = lentKeyring(storage, "https://a.example");
  await Promise.all([keyring.change(add("old")), keyring.change(add("new"))]);
  expect(await lentKeyring(storage, "https://a.example").tokens()).toEqual(["new", "old"]);
  expect(await lentKeyring(storage, "https://b.example").tokens()).toEqual([]);
});

test("storage that fails is named, and is not taken for a device with no player", async () => {
  const storage = saveData();
  await lentKeyring(storage, "").change(add("kept"));
  const keyring = lentKeyring(storage, "");

  storage.isDown = true;
  const failure = await keyring.tokens().catch((error) => error);
  expect(failure).toBeInstanceOf(StorageError);
  expect(failure.message).toBe("the given playerStorage failed: the portal is down");
  storage.isDown = false;
  expect(await keyring.tokens()).toEqual(["kept"]);

  storage.isDown = true;
  await expect(keyring.change(add("lost"))).rejects.toThrow(StorageError);
  expect(await keyring.tokens()).toEqual(["kept"]);
});

test("a newer release's value is refused by name, and never replaced", async () => {
  const storage = saveData();
  await storage.setItem("reprise https://a.example", "2 what-comes-next");
  const changing = lentKeyring(storage, "https://a.example").change(add("new"));
  await expect(changing).rejects.toThrow("written by a newer release of Reprise");
  expect(await storage.getItem("reprise https://a.example")).toBe("2 what-comes-next");
});
