import { ApiError, ConnectionError } from "@reprise/sdk";
import type { ComponentChildren } from "preact";
import { sentence } from "../format.ts";
import type { Load } from "../hooks/load.ts";
import { useTitle } from "../hooks/title.ts";
import { href } from "../routes.ts";

interface Props {
  title: string;
  retry?(): void;
  children: ComponentChildren;
}

/** A page that has only something to say. */
export function Notice({ title, retry, children }: Props) {
  useTitle(title);
  return (
    <section class="notice" role="alert">
      <h1>{title}</h1>
      <p>{children}</p>
      {retry ? (
        <button type="button" class="button primary" onClick={retry}>
          Try again
        </button>
      ) : (
        <a class="button" href={href.games}>
          See the games
        </a>
      )}
    </section>
  );
}

/** A page that has not loaded, or could not. */
export function Unloaded({ load }: { load: Exclude<Load<unknown>, { state: "loaded" }> }) {
  if (load.state === "loading") return <Busy>Loading</Busy>;
  const { error, retry } = load;
  if (error instanceof ApiError && error.status === 404) {
    return <Notice title="Not found">{sentence(error)}</Notice>;
  }
  if (error instanceof ApiError && error.code === "replay_hidden") {
    return (
      <Notice title="Hidden until the close">
        Everyone plays this challenge on the same seed, so its replays are shown once it is final.
      </Notice>
    );
  }
  const title = error instanceof ConnectionError ? "No connection" : "That did not work";
  return (
    <Notice title={title} retry={retry}>
      {sentence(error)}
    </Notice>
  );
}

export function Busy({ children }: { children: ComponentChildren }) {
  return <p class="busy">{children}</p>;
}
