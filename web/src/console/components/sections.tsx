import { formatNumber } from "../../site/format.ts";
import { href, type Route } from "../routes.ts";
import { useAnswer, useRecounts } from "../session.ts";

const SECTIONS: { name: string; to: string; pages: Route["page"][] }[] = [
  { name: "Review", to: href.review, pages: ["review"] },
  { name: "Games", to: href.games, pages: ["games", "board"] },
  { name: "Players", to: href.players, pages: ["players", "player"] },
  { name: "Log", to: href.log, pages: ["log"] },
  { name: "Telemetry", to: href.telemetry, pages: ["telemetry"] },
];

export function Sections({ page }: { page: Route["page"] }) {
  const waiting = useQueueLength(page);
  return (
    <nav aria-label="Console">
      {SECTIONS.map(({ name, to, pages }) => (
        <a key={name} href={to} aria-current={pages.includes(page) && "page"}>
          {name}
          {to === href.review && waiting > 0 && (
            <span class="count">{waiting > 99 ? "99+" : formatNumber(waiting)}</span>
          )}
        </a>
      ))}
    </nav>
  );
}

function useQueueLength(page: string): number {
  const recounts = useRecounts();
  const queue = useAnswer((calls) => calls.queue({ limit: "1" }), [page, recounts]);
  return queue.state === "loaded" ? queue.value.total : 0;
}
