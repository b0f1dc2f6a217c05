import { formatAge } from "../format.ts";
import { useNow } from "../hooks/now.ts";

export function Age({ at }: { at: number }) {
  return <time dateTime={new Date(at).toISOString()}>{formatAge(useNow() - at)}</time>;
}

/** Marks a board that is this device's copy. */
export function LastSeen({ at }: { at: number | undefined }) {
  if (at === undefined) return null;
  return (
    <p class="last-seen">
      No connection. Last seen <Age at={at} />.
    </p>
  );
}
