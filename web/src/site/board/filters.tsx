import type { Level } from "@reprise/sdk";
import { Fragment } from "preact";
import { LEVEL_MEANINGS, LevelBadge } from "../components/level.tsx";
import type { Choice } from "./choice.ts";
import { linkFrom, type Place } from "./place.ts";

/** Highest first. */
const LEVELS = Object.keys(LEVEL_MEANINGS) as Level[];

export function Views({ place }: { place: Place }) {
  const { board, choice } = place;
  const views: [Choice["view"], string][] = [
    ["top", "Top"],
    ["around", "Around me"],
    ["compare", "Compare"],
    ["history", "My runs"],
  ];
  if (board.period ?? board.cron) views.push(["archive", "Archive"]);
  return (
    <nav class="segments" aria-label="Views">
      {views.map(([view, text]) => (
        <a
          key={view}
          href={linkFrom(place, { view })}
          aria-current={view === choice.view && "page"}
        >
          {text}
          {view === "compare" && choice.players.length > 0 && (
            <span class="count">{choice.players.length}</span>
          )}
        </a>
      ))}
    </nav>
  );
}

/** A challenge has none, since all its runs are of one level. */
export function LevelFilter({ place }: { place: Place }) {
  const higher = LEVELS.slice(0, LEVELS.indexOf(place.board.min_level)).reverse();
  if (higher.length === 0 || place.board.challenge) return null;
  return (
    <fieldset class="segments" aria-label="Level">
      {[undefined, ...higher].map((level) => (
        <button
          key={level}
          type="button"
          aria-pressed={level === place.choice.level}
          onClick={() => location.assign(linkFrom(place, { level }))}
        >
          {level ? `${level.charAt(0).toUpperCase()}${level.slice(1)} only` : "All runs"}
        </button>
      ))}
    </fieldset>
  );
}

export function Legend() {
  return (
    <dl class="legend">
      {LEVELS.map((level) => (
        <Fragment key={level}>
          <dt>
            <LevelBadge level={level} />
          </dt>
          <dd>{LEVEL_MEANINGS[level]}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
