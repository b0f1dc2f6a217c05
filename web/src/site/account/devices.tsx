import { Age } from "../components/age.tsx";
import { sentence } from "../format.ts";
import { useLoad } from "../hooks/load.ts";
import { useRuns } from "../hooks/runs.ts";
import { client } from "../server.ts";
import { Form, Section } from "./form.tsx";
import type { SectionProps } from "./ways-in.tsx";

export function Devices({ account, changed }: SectionProps) {
  const load = useLoad(() => client.account.tokens(), [account]);
  const tokens = load.state === "loaded" ? load.value : [];
  const isWaiting = useRuns().some(({ state }) => state === "waiting" || state === "playing");
  const hasWayBack = account.login || account.has_recovery_code || account.studios.length > 0;

  const after = (change: () => Promise<void>) => async () => {
    await change();
    return void changed();
  };
  const signOut = async () => {
    if (!hasWayBack) throw new Error("first set a password or make a recovery code");
    if (isWaiting) throw new Error("a run is still waiting to be ranked");
    await client.account.signOut();
  };

  return (
    <Section title="Devices">
      {load.state === "failed" && <p class="trouble">{sentence(load.error)}</p>}
      <ul class="devices">
        {tokens.map(({ id, label, created_at, current }) => (
          <li key={id}>
            <p>
              <bdi>{current ? "This device" : label || "Another device"}</bdi>
              <small>
                Signed in <Age at={Date.parse(created_at)} />
              </small>
            </p>
            <Form
              action={current ? "Sign out" : "Revoke"}
              submit={after(current ? signOut : () => client.account.revoke(id))}
            />
          </li>
        ))}
      </ul>
      {tokens.length > 2 && (
        <Form action="Revoke all others" submit={after(() => client.account.revokeOthers())} />
      )}
    </Section>
  );
}
