import type { AccountInfo } from "@reprise/sdk";
import { client } from "../server.ts";
import { Field, type Fields, Form, ProofField, proofIn, Section } from "./form.tsx";

export interface SectionProps {
  account: AccountInfo;
  /** With the recovery code that the change has made, if any. */
  changed(code?: string | null): void;
}

export function Name({ account, changed }: SectionProps) {
  const rename = async ({ name = "" }: Fields) => {
    await client.rename(name);
    changed();
    return "Saved.";
  };
  return (
    <Section title="Name">
      <Form action="Save name" submit={rename}>
        <Field label="Your name on the boards" name="name" kind="nickname" initial={account.name} />
      </Form>
    </Section>
  );
}

export function Password({ account, changed }: SectionProps) {
  const { login } = account;
  const save = async (fields: Fields) => {
    const { login = "", chosen = "" } = fields;
    changed((await client.account.setPassword(login, chosen, proofIn(fields))).recovery_code);
    return "Saved.";
  };
  return (
    <Section title="Password">
      <p>
        {login === null
          ? "Choose a login and a password to play as yourself on another device. Nobody else sees the login."
          : "Changing your login or password signs your other devices out."}
      </p>
      <Form action={login === null ? "Set password" : "Change password"} submit={save}>
        <Field label="Login" name="login" kind="username" initial={login ?? ""} />
        <Field label="New password (8 characters or more)" name="chosen" kind="new-password" />
        <ProofField account={account} />
      </Form>
    </Section>
  );
}

export function Recovery({ account, changed }: SectionProps) {
  const make = async (fields: Fields) =>
    void changed(await client.account.newRecoveryCode(proofIn(fields)));
  return (
    <Section title="Recovery code">
      <p>
        {account.has_recovery_code
          ? "You have a code. Making a new one ends it."
          : "A code on paper gets you back in if you lose this device or forget your password. There is no other way."}
      </p>
      <Form action={account.has_recovery_code ? "Make a new code" : "Make a code"} submit={make}>
        <ProofField account={account} />
      </Form>
    </Section>
  );
}
