import { label } from "../../site/format.ts";
import type { Flag } from "../api/calls.ts";
import { href } from "../routes.ts";
import { explain, SIGNALS } from "./evidence.ts";

export function Flags({ flags }: { flags: Flag[] }) {
  if (flags.length === 0) return null;
  return (
    <div class="flags">
      {flags.map((flag) => {
        const { text, doubt, original } = explain(flag);
        return (
          <p key={flag.signal} data-reviewed={Boolean(flag.reviewed_at)}>
            <strong>
              {SIGNALS[flag.signal] ?? label(flag.signal)}
              {flag.reviewed_at && " (reviewed)"}.
            </strong>{" "}
            {text} <span class="doubt">{doubt}</span>{" "}
            {original && <a href={href.run(original)}>See the earlier run</a>}
          </p>
        );
      })}
    </div>
  );
}
