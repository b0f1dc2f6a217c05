import type { ComponentChildren } from "preact";

type Turn = [text: string, to: string | null | undefined];

export function Pager({
  back,
  on,
  children,
}: {
  back: Turn;
  on: Turn;
  children?: ComponentChildren;
}) {
  return (
    <nav class="pager" aria-label="Pages">
      <TurnButton turn={back} />
      <span>{children}</span>
      <TurnButton turn={on} />
    </nav>
  );
}

/** Never `disabled`, which would drop the keyboard's focus on reaching the last page. */
function TurnButton({ turn: [text, to] }: { turn: Turn }) {
  return (
    <button
      type="button"
      class="button"
      aria-disabled={!to}
      onClick={() => to && location.assign(to)}
    >
      {text}
    </button>
  );
}
