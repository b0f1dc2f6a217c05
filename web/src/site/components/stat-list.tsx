import type { Stats } from "@reprise/sdk";
import { formatStat, label } from "../format.ts";

export function StatList({ names, stats }: { names: string[]; stats: Stats }) {
  return (
    <dl class="stats">
      {names.map((name) => (
        <div key={name}>
          <dt>{label(name)}</dt>
          <dd>{formatStat(name, stats[name] ?? 0n)}</dd>
        </div>
      ))}
    </dl>
  );
}
