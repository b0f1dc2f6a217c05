import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Unloaded } from "../../site/components/notice.tsx";
import type { Calls } from "../api/calls.ts";
import { useAnswer } from "../session.ts";

interface Props<Page> {
  ask(calls: Calls, cursor?: string): Promise<Page>;
  /** The page on show is read again when this changes. */
  revision?: number;
  children(page: Page): ComponentChildren;
}

export function Paged<Page extends { next: string | null }>(props: Props<Page>) {
  // A cursor leads only forwards, so the way back is remembered.
  const [trail, setTrail] = useState<string[]>([]);
  const cursor = trail.at(-1);
  const load = useAnswer(
    async (calls) => ({ cursor, page: await props.ask(calls, cursor) }),
    [cursor, props.revision],
  );
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const { page } = load.value;
  const next = load.value.cursor === cursor ? page.next : null;

  const turn = (text: string, to: string[] | null) => (
    <button type="button" class="button" aria-disabled={!to} onClick={() => to && setTrail(to)}>
      {text}
    </button>
  );
  return (
    <>
      {props.children(page)}
      {(cursor || page.next || load.value.cursor) && (
        <nav class="pager" aria-label="Pages">
          {turn("Previous", cursor ? trail.slice(0, -1) : null)}
          <span role="status">Page {trail.length + 1}</span>
          {turn("Next", next ? [...trail, next] : null)}
        </nav>
      )}
    </>
  );
}
