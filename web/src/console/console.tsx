import { useState } from "preact/hooks";
import { Operator } from "./operator.ts";
import { SignIn } from "./sign-in.tsx";
import { TelemetryPage } from "./telemetry/page.tsx";

export function Console() {
  const [operator, setOperator] = useState(Operator.remembered);
  const become = (next?: Operator) => {
    Operator.remember(next);
    setOperator(next);
  };

  return (
    <>
      <header class="masthead">
        <a class="wordmark" href="/">
          <img src="/icon.svg" alt="" width={28} height={28} />
          Reprise
        </a>
        {operator && (
          <button type="button" class="link sign-out" onClick={() => become()}>
            Sign out
          </button>
        )}
      </header>
      <main>{operator ? <TelemetryPage operator={operator} /> : <SignIn done={become} />}</main>
    </>
  );
}
