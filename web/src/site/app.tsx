import { useLayoutEffect, useRef } from "preact/hooks";
import { Notice } from "./components/notice.tsx";
import { useHash } from "./hooks/navigation.ts";
import { PlayerProvider, usePlayer } from "./hooks/player.tsx";
import { BoardPage } from "./pages/board.tsx";
import { GamesPage } from "./pages/games.tsx";
import { PlayPage } from "./pages/play.tsx";
import { ReplayPage } from "./pages/replay.tsx";
import { href, parseRoute, type Route } from "./routes.ts";

export function App() {
  const hash = useHash();
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [hash]);

  return (
    <PlayerProvider>
      <Masthead />
      <main ref={main} tabIndex={-1}>
        <Page key={hash} route={parseRoute(hash)} />
      </main>
      <footer>Every score here is what the server got by playing the run again.</footer>
    </PlayerProvider>
  );
}

function Masthead() {
  const { player } = usePlayer();
  return (
    <header class="masthead">
      <a class="wordmark" href="#/">
        <img src="/icon.svg" alt="" width={28} height={28} />
        Reprise
      </a>
      <nav aria-label="Site">
        <a href={href.games}>Games</a>
      </nav>
      {player && (
        <p class="playing-as">
          <span>Playing as</span> <bdi>{player.name}</bdi>
        </p>
      )}
    </header>
  );
}

function Page({ route }: { route: Route }) {
  switch (route.page) {
    case "home":
      return <GamesPage skipToOnlyGame />;
    case "games":
      return <GamesPage />;
    case "play":
      return <PlayPage name={route.game} />;
    case "board":
      return <BoardPage gameName={route.game} boardName={route.board} />;
    case "replay":
      return <ReplayPage run={route.run} />;
    case "unknown":
      return <Notice title="Not found">There is no page at this address.</Notice>;
  }
}
