import { useState } from "preact/hooks";
import { sentence } from "../site/format.ts";
import { useTitle } from "../site/hooks/title.ts";
import { Operator } from "./api/operator.ts";
import { listApps } from "./telemetry/api.ts";

export function SignIn({ done }: { done(operator: Operator): void }) {
  const [token, setToken] = useState("");
  const [message, setMessage] = useState("");
  useTitle("Sign in");

  const submit = async (event: Event) => {
    event.preventDefault();
    const operator = new Operator(token.trim());
    try {
      await listApps(operator);
      done(operator);
    } catch (error) {
      setMessage(sentence(error));
    }
  };

  return (
    <section class="notice">
      <h1>Console</h1>
      <p>
        The server printed its operator's token when it first started. <code>reprise token</code>{" "}
        makes a new one.
      </p>
      <form class="name-form" onSubmit={submit}>
        <label for="token">Operator's token</label>
        <input
          id="token"
          type="password"
          required
          autocomplete="current-password"
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
        <button type="submit" class="button primary">
          Sign in
        </button>
        <p role="status">{message}</p>
      </form>
    </section>
  );
}
