import type { ApiSchemas } from "@reprise/sdk";
import { formatNumber } from "../../site/format.ts";
import { counted } from "../format.ts";

const PERCENT = new Intl.NumberFormat(undefined, { style: "percent", maximumSignificantDigits: 2 });

/** How a version's runs were judged. A few mismatches are cheats; many are the game's own fault. */
export function VerdictCounts({ accepted, mismatched, failed }: ApiSchemas["VerdictCounts"]) {
  const all = accepted + mismatched + failed;
  if (all === 0) return <p class="particulars">No runs yet</p>;
  const rejected = (count: number, what: string, why: string) => (
    <span class={count > 0 ? "rejections some" : "rejections"} title={why}>
      {formatNumber(count)} {what}
      {count > 0 && ` (${PERCENT.format(count / all)})`}
    </span>
  );
  return (
    <p class="particulars">
      {counted(all, "run")} ·{" "}
      {rejected(mismatched, "mismatched", "The player's device and the replay disagreed")} ·{" "}
      {rejected(failed, "failed", "The module trapped or ran out of fuel")}
    </p>
  );
}
