const SPEAKER = "M4 9.5v5h3.5L12 18.5v-13L7.5 9.5z";

const PATHS = {
  play: "M8 5.5v13l10.5-6.5z",
  pause: "M8.5 5.5v13m7-13v13",
  sound: `${SPEAKER}M15.5 9a4.5 4.5 0 0 1 0 6m3-9a8.5 8.5 0 0 1 0 12`,
  muted: `${SPEAKER}M16 9.5l5 5m0-5l-5 5`,
  witnessed:
    "M2.5 12C5 7.5 8.2 5.5 12 5.5s7 2 9.5 6.5c-2.5 4.5-5.7 6.5-9.5 6.5s-7-2-9.5-6.5zM12 9.2a2.8 2.8 0 1 0 0 5.6a2.8 2.8 0 0 0 0-5.6z",
  online:
    "M3 9.5a13 13 0 0 1 18 0M6.2 13a8.4 8.4 0 0 1 11.6 0M9.4 16.4a3.8 3.8 0 0 1 5.2 0M12 19.6v.1",
  offline:
    "M12 3c1 0 1.4 1 1.4 2v4.6L21 14v1.8l-7.6-2.2v4.2l2.1 1.7V21L12 20l-3.5 1v-1.5l2.1-1.7v-4.2L3 15.8V14l7.6-4.4V5c0-1 .4-2 1.4-2z",
  lock: "M6.5 11h11v8.5h-11zM9 11V8a3 3 0 0 1 6 0v3",
  star: "M12 4l2.4 5.2 5.6.7-4.1 3.9 1 5.6-4.9-2.7-4.9 2.7 1-5.6L4 9.9l5.6-.7z",
  check: "M5 12.5l4.5 4.5L19 7.5",
};

type Name = keyof typeof PATHS;

export function Icon({ name }: { name: Name }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

/** A click leaves the focus where it is: taking it from the stage would pause the game. */
export function IconButton(props: { icon: Name; label: string; onClick(): void }) {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={props.label}
      title={props.label}
      onMouseDown={(event) => event.preventDefault()}
      onClick={props.onClick}
    >
      <Icon name={props.icon} />
    </button>
  );
}
