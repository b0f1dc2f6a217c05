import type { TelemetryReport } from "@reprise/sdk";
import { formatNumber } from "../../site/format.ts";
import { BarChart } from "../chart.tsx";
import { formatBytes, formatDay, sum } from "./format.ts";

export function Meter({ report: { meter, app } }: { report: TelemetryReport }) {
  const daily = (field: keyof (typeof meter)[number]) => meter.map((day) => day[field]);
  const today = meter.at(-1);
  const figures = {
    Rows: formatNumber(sum(daily("rows"))),
    Batches: formatNumber(sum(daily("batches"))),
    Received: formatBytes(sum(daily("bytes"))),
  };

  return (
    <section class="panel" aria-label="Meter">
      <h2>Meter</h2>
      <dl class="stats">
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <BarChart
        description="Rows by the day that they arrived"
        labels={daily("day").map(formatDay)}
        bars={[
          { label: "rows stored", data: daily("rows") },
          { label: "over quota", data: daily("rows_over_quota") },
        ]}
        stacked
      />
      <p>
        Today: {formatNumber(today?.rows ?? 0)} of {formatNumber(app.quota.daily_rows)} rows, and{" "}
        {formatNumber(today?.batches ?? 0)} of {formatNumber(app.quota.daily_batches)} batches.
      </p>
    </section>
  );
}
