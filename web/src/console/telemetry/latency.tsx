import { BarChart } from "../chart.tsx";
import { formatBin, sum } from "./format.ts";

const PERCENTILES = { Median: 0.5, "95th percentile": 0.95, "99th percentile": 0.99 };

export function Latency({ kind, bins }: { kind: string; bins: number[] }) {
  const binOf = (share: number) =>
    bins.findIndex((_, bin) => sum(bins.slice(0, bin + 1)) >= share * sum(bins));
  const first = bins.findIndex((events) => events > 0);
  const data = bins.slice(first, binOf(1) + 1);

  return (
    <section class="panel">
      <h2>Latency of {kind}</h2>
      <dl class="stats">
        {Object.entries(PERCENTILES).map(([name, share]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{formatBin(binOf(share))}</dd>
          </div>
        ))}
      </dl>
      <BarChart
        description={`Histogram of the latency of ${kind}`}
        labels={data.map((_, at) => formatBin(first + at))}
        bars={[{ label: "events", data }]}
      />
    </section>
  );
}
