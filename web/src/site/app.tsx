import { useLayoutEffect, useRef } from "preact/hooks";
import { Notice } from "./components/notice.tsx";
import { useHash } from "./hooks/navigation.ts";
import { PlayerProvider, usePlayer } from "./hooks/player.tsx";
import { useRuns } from "./hooks/runs.ts";
import { useUpdate } from "./hooks/update.ts";
import { AccountPage } from "./pages/account.tsx";
import { BoardPage } from "./pages/board.tsx";
import { GamesPage } from "./pages/games.tsx";
import { PlayPage } from "./pages/play.tsx";
import { ReplayPage } from "./pages/replay.tsx";
import { RunsPage } from "./pages/runs.tsx";
import { href, parseRoute, pathOf, type Route } from "./routes.ts";

export function App() {
  const hash = useHash();
  const path = pathOf(hash);
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [path]);

  return (
    <PlayerProvider>
      <Masthead />
      <UpdateBanner />
      <main ref={main} tabIndex={-1}>
        <Page key={path} route={parseRoute(hash)} />
      </main>
      <footer>Every score here is what the server got by playing the run again.</footer>
    </PlayerProvider>
  );
}

function Masthead() {
  const { player } = usePlayer();
  const waiting = useRuns().filter(({ state }) => state === "waiting").length;
  return (
    <header class="masthead">
      <a class="wordmark" href="#/">
        <img src="/icon.svg" alt="" width={28} height={28} />
        Reprise
      </a>
      <nav aria-label="Site">
        <a href={href.games}>Games</a>
        <a href={href.runs}>
          Runs
          {waiting > 0 && (
            <span class="count">
              {waiting}
              <span class="visually-hidden"> waiting</span>
            </span>
          )}
        </a>
        <a href={href.account}>Account</a>
      </nav>
      {player && (
        <p class="playing-as">
          <span>Playing as</span> <bdi>{player.name}</bdi>
        </p>
      )}
    </header>
  );
}

function UpdateBanner() {
  const update = useUpdate();
  if (!update) return null;
  return (
    <p class="update" role="status">
      A new version of this site is ready. Your tickets and runs stay as they are.{" "}
      <button type="button" class="link" onClick={update}>
        Update
      </button>
    </p>
  );
}

function Page({ route }: { route: Route }) {
  switch (route.page) {
    case "home":
      return <GamesPage skipToOnlyGame />;
    case "games":
      return <GamesPage />;
    case "runs":
      return <RunsPage />;
    case "account":
      return <AccountPage />;
    case "play":
      return <PlayPage name={route.game} challenge={route.challenge} />;
    case "board":
      return <BoardPage gameName={route.game} boardName={route.board} choice={route.choice} />;
    case "replay":
      return <ReplayPage run={route.run} />;
    case "unknown":
      return <Notice title="Not found">There is no page at this address.</Notice>;
  }
}
