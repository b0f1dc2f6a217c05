// What the one tab that is the owner does for all of them.

import type { Retrying } from "./api/backoff.ts";
import type { Client } from "./api/client.ts";
import type { Schema } from "./engine/pipe.ts";
import { Dispatcher } from "./outbox/dispatcher.ts";
import { orphanWatch } from "./outbox/orphans.ts";
import type { RunNews } from "./outbox/runs.ts";
import type { Acquire } from "./tabs/locks.ts";
import type { Duties } from "./tabs/ownership.ts";
import { TelemetryHost } from "./telemetry/host.ts";
import { Reporter, type Sink } from "./telemetry/reporter.ts";
import type { TelemetryRequest } from "./telemetry/telemetry.ts";

export type Nudge = "review" | "look" | "line_up";
export type OwnerRequest = { is: Nudge } | TelemetryRequest;

interface OwnerOptions {
  module: WebAssembly.Module;
  client: Client;
  retrying: Retrying;
  acquire: Acquire;
  publish(news: RunNews): void;
  telemetry?: { key: string; schemas: Schema[]; sink: Sink };
}

export function ownerDuties(options: OwnerOptions): Duties<OwnerRequest> {
  const { module, client, retrying, acquire, publish, telemetry } = options;
  return (store, term) => {
    const reporter = new Reporter(telemetry?.sink);
    const dispatcher = new Dispatcher({ module, client, retrying, store, term, reporter, publish });
    const watchPlays = orphanWatch(store, acquire, term, () => {
      publish({ is: "changed" });
      dispatcher.review();
    });
    const host =
      telemetry &&
      new TelemetryHost({
        module,
        store,
        term,
        schemas: telemetry.schemas,
        post: (batch) => client.uploadTelemetry(telemetry.key, batch),
      });
    watchPlays();

    return async (request) => {
      switch (request.is) {
        case "review":
        case "look":
          watchPlays();
          return dispatcher[request.is]();
        case "line_up":
          return dispatcher.lineUp();
        default:
          if (!host) throw new Error("the tab that owns the store was opened without telemetry");
          return host.handle(request);
      }
    };
  };
}
