import type { TelemetryReport } from "@reprise/sdk";
import { useState } from "preact/hooks";
import { formatNumber } from "../../site/format.ts";
import { BarChart, type Bars, COLOURS } from "../chart.tsx";
import type { SeriesTotals } from "./api.ts";
import { formatSteps, sum } from "./format.ts";

/** Each kind's sum, and the chosen kind's reasons over time. */
export function Totals({ report }: { report: TelemetryReport }) {
  const [chosen, choose] = useState("");
  const total = (kind: string) => report.sums[`${kind}_sum`] ?? 0;
  const kinds = [...new Set(report.series.map(({ kind }) => kind))];
  kinds.sort((a, b) => total(b) - total(a));
  const kind = kinds.includes(chosen) ? chosen : kinds[0];
  if (!kind) return <p class="panel empty">Nothing was reported in this period.</p>;
  const reasons = report.series.filter((series) => series.kind === kind);
  reasons.sort((a, b) => b.events - a.events);

  return (
    <>
      <div class="kinds">
        {kinds.map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === kind}
            onClick={() => choose(name)}
          >
            <span>{name}</span> <strong>{formatNumber(total(name))}</strong>
          </button>
        ))}
      </div>
      <section class="panel">
        <h2>{kind}</h2>
        <BarChart
          description={`${kind} over time, by reason`}
          labels={formatSteps(report.steps)}
          bars={bars(reasons)}
          stacked
        />
        <Reasons reasons={reasons} />
      </section>
    </>
  );
}

/** Reasons for which there is no colour left are drawn as one. */
function bars(reasons: SeriesTotals[]): Bars[] {
  const all = reasons.map(({ reason, over_time }) => ({ label: reason, data: over_time }));
  const [next, ...rest] = all.splice(COLOURS.length - 1);
  if (!next) return all;
  const data = next.data.map((events, step) => events + sum(rest.map((it) => it.data[step] ?? 0)));
  return [...all, { label: rest.length > 0 ? "the rest" : next.label, data }];
}

function Reasons({ reasons }: { reasons: SeriesTotals[] }) {
  return (
    <table class="figures">
      <thead>
        <tr>
          {["Reason", "Events", "Held back", "Rows"].map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {reasons.map(({ reason, events, held_back, rows }) => (
          <tr key={reason}>
            <th scope="row">{reason}</th>
            <td>{formatNumber(events)}</td>
            <td>{formatNumber(held_back)}</td>
            <td>{formatNumber(rows)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
