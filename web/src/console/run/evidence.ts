// What each signal measured, in plain words.

import { formatNumber, label } from "../../site/format.ts";
import type { Flag } from "../api/calls.ts";

export const SIGNALS: Record<string, string> = {
  inhuman_input: "Inhuman input",
  copied_tape: "Copied tape",
  timing_drift: "Timing drift",
  shared_address: "Shared address",
  abandoned_tickets: "Abandoned tickets",
};

export interface Finding {
  text: string;
  /** How an honest player could have caused it. */
  doubt?: string;
  /** Where on the tape to look. */
  frame?: number;
  /** The run that it resembles. */
  original?: string;
}

/** A signal may have several tests, which their fields tell apart. */
export function explain({ evidence }: Flag): Finding {
  const number = (field: string) => Number(evidence[field]);
  const shown = (field: string) => formatNumber(number(field));
  const seconds = (field: string) => `${(number(field) / 1000).toFixed(1)} s`;

  if ("quick_presses" in evidence) {
    return {
      text: `${shown("quick_presses")} of ${shown("presses")} presses of bit ${shown("bit")}, within half a minute, were too quick for a finger.`,
      doubt: "A turbo button does this too.",
      frame: number("from_frame"),
    };
  }
  if ("even_presses" in evidence) {
    return {
      text: `Bit ${shown("bit")} was pressed ${shown("even_presses")} times in a row, exactly ${shown("period_frames")} frames apart.`,
      doubt: "A turbo button does this too.",
      frame: number("until_frame") - number("even_presses") * number("period_frames"),
    };
  }
  if ("moves" in evidence) {
    return { text: `${shown("moves")} moves arrived ${seconds("millis")} after their ticket.` };
  }
  if ("earlier_run" in evidence) {
    const whose = evidence.same_player ? "the same player" : "another player";
    return {
      text: `${shown("shared_percent")}% of its inputs match an earlier run by ${whose}, on the same seed.`,
      doubt: "The run that arrived first may be the copy.",
      original: String(evidence.earlier_run),
    };
  }
  if ("server_millis" in evidence) {
    return {
      text: `A stretch of play took ${seconds("device_millis")} by the device's clock, and ${seconds("server_millis")} by the server's.`,
      doubt: "A speed hack changes the clock that a game reads.",
    };
  }
  if ("game_millis" in evidence) {
    return {
      text: `${seconds("game_millis")} of the game took ${seconds("device_millis")} to play.`,
      doubt: "A slow device does this too.",
    };
  }
  if ("players" in evidence) {
    return {
      text: `In one day, its address drew ${shown("tickets")} tickets for ${shown("players")} players.`,
      doubt: "A school or a mobile network shares one address.",
    };
  }
  if ("abandoned" in evidence) {
    return {
      text: `That day the player abandoned ${shown("abandoned")} of ${shown("drawn")} tickets, as a search for an easy seed does.`,
      doubt: "So does restarting often.",
    };
  }
  const fields = Object.entries(evidence).map(([name, value]) => `${label(name)}: ${value}`);
  return { text: fields.join(", ") };
}
