import type { Cartridge, Recording, View } from "@reprise/sdk";
import type { StageCommand, StageEvent } from "../protocol.ts";

/** What is on the stage: live play, or a replay. */
export interface Act {
  obey(command: StageCommand): void | Promise<void>;
  /** Stops for good, and gives up the run in progress if there is one. */
  abandon(): Recording | undefined;
}

export interface Props {
  cartridge: Cartridge;
  view: View;
  tell(event: StageEvent): void;
}
