// Drawing on a challenge, where each ticket is one of the player's few attempts.

import type { Client, Version } from "./api/client.ts";
import { randomId } from "./random.ts";
import type { HeldTicket, Store } from "./storage/tables.ts";
import { held } from "./tickets.ts";

/**
 * The draw's id is stored before it is sent, and until its ticket is taken, so a lost answer costs
 * no attempt. Of tabs that asked with the same id, one takes the ticket and the others ask anew.
 */
export async function drawAttempt(
  store: Store,
  client: Client,
  version: Version,
  board: string,
): Promise<HeldTicket> {
  const key = `${version.name}/${board}`;
  for (;;) {
    const draw = await store.write(async (stored) => {
      const id = (await stored.get("draws", key)) ?? randomId();
      stored.put("draws", key, id);
      return id;
    });
    const askedAt = Date.now();
    const ticket = await client.attempt(version, board, draw);
    const isOurs = await store.write(async (stored) => {
      if ((await stored.get("draws", key)) !== draw) return false;
      stored.delete("draws", key);
      return true;
    });
    if (isOurs) return held(ticket, askedAt);
  }
}
