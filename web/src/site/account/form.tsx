import type { AccountInfo, Proof } from "@reprise/sdk";
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { sentence } from "../format.ts";

export type Fields = Record<string, string | undefined>;

interface FormProps {
  action: string;
  look?: "primary" | "danger";
  /** Gives what to tell the player. */
  submit(fields: Fields): Promise<string | undefined>;
  children?: ComponentChildren;
}

export function Form({ action, look, submit, children }: FormProps) {
  const [status, setStatus] = useState<{ busy?: true; done?: string; trouble?: string }>({});
  const send = async (event: Event) => {
    event.preventDefault();
    if (status.busy) return;
    const form = event.currentTarget as HTMLFormElement;
    setStatus({ busy: true });
    try {
      setStatus({ done: await submit(Object.fromEntries(new FormData(form)) as Fields) });
      form.reset();
    } catch (error) {
      setStatus({ trouble: sentence(error) });
    }
  };
  return (
    <form onSubmit={send}>
      {children}
      <div class="actions">
        <button type="submit" class={`button ${look ?? ""}`} aria-disabled={status.busy}>
          {action}
        </button>
        <p role="status" class={status.trouble && "trouble"}>
          {status.trouble ?? status.done}
        </p>
      </div>
    </form>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  const heading = useId();
  return (
    <section aria-labelledby={heading}>
      <h2 id={heading}>{title}</h2>
      <div>{children}</div>
    </section>
  );
}

interface FieldProps {
  label: string;
  name: string;
  kind: "nickname" | "username" | "current-password" | "new-password" | "off";
  initial?: string;
}

export function Field({ label, name, kind, initial }: FieldProps) {
  return (
    <label class="field">
      {label}
      <input
        {...(kind.endsWith("password") ? { type: "password" } : { type: "text" })}
        name={name}
        required
        autocomplete={kind}
        autocapitalize="none"
        spellcheck={false}
        defaultValue={initial}
      />
    </label>
  );
}

/** Nothing for a player who has no password. */
export function ProofField({ account }: { account: AccountInfo }) {
  const [forgotten, setForgotten] = useState(false);
  if (account.login === null) return null;
  return (
    <>
      {forgotten ? (
        <Field key="code" label="Recovery code" name="recovery_code" kind="off" />
      ) : (
        <Field key="password" label="Current password" name="password" kind="current-password" />
      )}
      {account.has_recovery_code && (
        <button type="button" class="link" onClick={() => setForgotten(!forgotten)}>
          Use my {forgotten ? "password" : "recovery code"} instead
        </button>
      )}
    </>
  );
}

export function proofIn({ password, recovery_code }: Fields): Proof | undefined {
  if (password !== undefined) return { password };
  return recovery_code === undefined ? undefined : { recovery_code };
}
