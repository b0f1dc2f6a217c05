import type { TelemetryReport } from "@reprise/sdk";
import { formatNumber } from "../../site/format.ts";
import { formatHour, sum } from "./format.ts";

const MAX_NAMED = 3;

/** Says when rows are missing, and that the counts are not. */
export function Notices({ report }: { report: TelemetryReport }) {
  const held = report.series.filter((series) => series.held_back > 0);
  held.sort((a, b) => b.held_back - a.held_back);
  const discarded = sum(report.meter.map((day) => day.rows_over_quota));
  const isFull = (report.meter.at(-1)?.batches ?? 0) >= report.app.quota.daily_batches;

  return (
    <>
      {held.slice(0, MAX_NAMED).map(({ kind, reason, events, held_back, last_held_back }) => (
        <p key={`${kind} ${reason}`} class="warning" role="status">
          <strong>
            Devices are holding back rows of {kind}: {reason}.
          </strong>{" "}
          {formatNumber(held_back)} of {formatNumber(events)} events got no row, most recently in
          the hour from {formatHour(last_held_back ?? 0)}. The count is still exact.
        </p>
      ))}
      {held.length > MAX_NAMED && (
        <p class="warning" role="status">
          The table below shows {held.length - MAX_NAMED} more with rows held back.
        </p>
      )}
      {discarded > 0 && (
        <p class="warning" role="status">
          <strong>The app went past its quota of rows.</strong> {formatNumber(discarded)} were
          discarded, and their counts kept.
        </p>
      )}
      {isFull && (
        <p class="warning" role="status">
          <strong>The app has used its batches for today.</strong> Devices keep their counts until
          tomorrow.
        </p>
      )}
    </>
  );
}
