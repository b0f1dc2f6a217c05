import { Fragment } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Delete, Export } from "../account/data.tsx";
import { Devices } from "../account/devices.tsx";
import { SignIn } from "../account/sign-in.tsx";
import { Name, Password, Recovery } from "../account/ways-in.tsx";
import { Unloaded } from "../components/notice.tsx";
import { useLoad } from "../hooks/load.ts";
import { usePlayer } from "../hooks/player.tsx";
import { useTitle } from "../hooks/title.ts";
import { recall } from "../last-seen.ts";
import { client, reprise } from "../server.ts";

export function AccountPage() {
  useTitle("Account");
  const { setPlayer } = usePlayer();
  const [changes, setChanges] = useState(0);
  const [code, setCode] = useState<string>();
  const load = useLoad(async () => {
    const account = await client.account.info();
    const player = account && { id: account.id, name: account.name };
    setPlayer((await recall("player", async () => player)).value);
    return account;
  }, [changes]);

  const changed = (next?: string | null) => {
    if (next) setCode(next);
    setChanges((count) => count + 1);
    reprise.sendNow();
  };
  // It is shown whatever else fails, since it cannot be asked for again.
  const newCode = code && <NewCode key={code} code={code} dismiss={() => setCode(undefined)} />;
  const account = load.state === "loaded" ? load.value : undefined;

  return (
    <div class="column account">
      <header class="page-head">
        <h1>Account</h1>
      </header>
      {newCode}
      {load.state !== "loaded" ? (
        <Unloaded load={load} />
      ) : account ? (
        <Fragment key={account.id}>
          {account.banned ? (
            <p class="trouble">
              The operator has banned you. Your runs are on no board, and new ones are not ranked.
            </p>
          ) : (
            <Name account={account} changed={changed} />
          )}
          <Password account={account} changed={changed} />
          <Recovery account={account} changed={changed} />
          <Devices account={account} changed={changed} />
          <SignIn account={account} changed={changed} />
          <Export />
          <Delete account={account} changed={changed} />
        </Fragment>
      ) : (
        <>
          <p class="lede">This device has no player yet. Playing a game makes one.</p>
          <SignIn changed={changed} />
        </>
      )}
    </div>
  );
}

function NewCode({ code, dismiss }: { code: string; dismiss(): void }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.focus(), []);
  return (
    <div ref={box} class="new-code" role="alert" tabIndex={-1}>
      <h2>Your new recovery code</h2>
      <code>{code}</code>
      <p>Write it down now. It is not shown again, it works once, and any older code has ended.</p>
      <button type="button" class="button primary" onClick={dismiss}>
        I have saved it
      </button>
    </div>
  );
}
