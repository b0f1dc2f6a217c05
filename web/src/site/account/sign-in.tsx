import { useState } from "preact/hooks";
import { client } from "../server.ts";
import { Field, type Fields, Form, Section } from "./form.tsx";
import type { SectionProps } from "./ways-in.tsx";

export function SignIn({
  account,
  changed,
}: Partial<SectionProps> & Pick<SectionProps, "changed">) {
  const [byCode, setByCode] = useState(false);
  const signIn = async ({ login = "", password = "", recovery_code }: Fields) => {
    const given = recovery_code === undefined ? { login, password } : { recovery_code };
    changed((await client.account.signIn(given, browserName())).recovery_code);
    return "Signed in.";
  };
  return (
    <Section title={account ? "Switch player" : "Sign in"}>
      <p>
        {account
          ? "Runs that are waiting still count for the player who played them. Signing out brings that player back."
          : "Play as the player that you are on another device."}
      </p>
      <Form key={byCode} action="Sign in" look={account ? undefined : "primary"} submit={signIn}>
        {byCode ? (
          <Field label="Recovery code" name="recovery_code" kind="off" />
        ) : (
          <>
            <Field label="Login" name="login" kind="username" />
            <Field label="Password" name="password" kind="current-password" />
          </>
        )}
        <button type="button" class="link" onClick={() => setByCode(!byCode)}>
          Use a {byCode ? "password" : "recovery code"} instead
        </button>
      </Form>
    </Section>
  );
}

/** Enough for a player to tell their own devices apart. Most browsers also claim to be others. */
function browserName(): string {
  const first = (names: string[]) => names.find((name) => navigator.userAgent.includes(name));
  const browser = first(["Firefox", "Edg", "Chrome", "Safari"])?.replace("Edg", "Edge");
  const system = first(["Android", "iPhone", "iPad", "Windows", "Mac", "Linux"]);
  return `${browser ?? "A browser"}${system ? ` on ${system}` : ""}`;
}
