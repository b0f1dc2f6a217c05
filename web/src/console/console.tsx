import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Notice } from "../site/components/notice.tsx";
import { useHash } from "../site/hooks/navigation.ts";
import { callsOf } from "./api/calls.ts";
import { Operator } from "./api/operator.ts";
import { Sections } from "./components/sections.tsx";
import { BoardPage } from "./pages/board.tsx";
import { GamesPage } from "./pages/games.tsx";
import { LogPage } from "./pages/log.tsx";
import { PlayerPage } from "./pages/player.tsx";
import { PlayersPage } from "./pages/players.tsx";
import { ReviewPage } from "./pages/review.tsx";
import { RunPage } from "./pages/run.tsx";
import { parseRoute, type Route } from "./routes.ts";
import { SessionContext } from "./session.ts";
import { SignIn } from "./sign-in.tsx";
import { TelemetryPage } from "./telemetry/page.tsx";

const RECOUNT_MS = 30_000;

export function Console() {
  const [operator, setOperator] = useState(Operator.remembered);
  const become = (next?: Operator) => {
    Operator.remember(next);
    setOperator(next);
  };
  if (operator) return <SignedIn operator={operator} signOut={() => become()} />;
  return (
    <>
      <Masthead />
      <main>
        <SignIn done={become} />
      </main>
    </>
  );
}

function SignedIn({ operator, signOut }: { operator: Operator; signOut(): void }) {
  const [changes, setChanges] = useState(0);
  const calls = useMemo(() => {
    operator.onRefused = signOut;
    return callsOf(operator, () => setChanges((count) => count + 1));
  }, [operator]);
  const [recounts, setRecounts] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setRecounts((count) => count + 1), RECOUNT_MS);
    return () => clearInterval(timer);
  }, []);
  const hash = useHash();
  const route = parseRoute(hash);
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [hash]);

  return (
    <SessionContext.Provider value={{ calls, changes, recounts }}>
      <Masthead>
        <Sections page={route.page} />
        <button type="button" class="link sign-out" onClick={signOut}>
          Sign out
        </button>
      </Masthead>
      <main ref={main} tabIndex={-1}>
        <Page key={hash} route={route} operator={operator} />
      </main>
    </SessionContext.Provider>
  );
}

function Masthead({ children }: { children?: ComponentChildren }) {
  return (
    <header class="masthead">
      <a class="wordmark" href="/">
        <img src="/icon.svg" alt="" width={28} height={28} />
        Reprise
      </a>
      {children}
    </header>
  );
}

function Page({ route, operator }: { route: Route; operator: Operator }) {
  switch (route.page) {
    case "review":
      return <ReviewPage />;
    case "run":
      return <RunPage id={route.id} />;
    case "games":
      return <GamesPage />;
    case "board":
      return <BoardPage {...route} />;
    case "players":
      return <PlayersPage search={route.search} />;
    case "player":
      return <PlayerPage id={route.id} />;
    case "log":
      return <LogPage />;
    case "telemetry":
      return <TelemetryPage operator={operator} />;
    case "unknown":
      return <Notice title="Not found">There is no page at this address.</Notice>;
  }
}
