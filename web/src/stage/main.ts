// The sandboxed frame in which a game's module and view script run. Its origin is opaque, so
// nothing here can reach the page's storage, where the player's token is.

import type { CreateView } from "@reprise/sdk";
import type { StageCommand, StageEvent, StageSetup } from "../protocol.ts";
import type { Act } from "./act.ts";
import { livePlay } from "./live-play.ts";
import { showReplay } from "./show-replay.ts";

addEventListener("message", function receiveSetup(event: MessageEvent<StageSetup>) {
  const [port] = event.ports;
  if (event.source !== parent || !port) return;
  removeEventListener("message", receiveSetup);
  void open(event.data, port);
});

async function open({ manifest, module, view: source, replay }: StageSetup, port: MessagePort) {
  let act: Act | undefined;
  const tell = (event: StageEvent) => port.postMessage(event);
  const fail = (error: unknown) => {
    const message = error instanceof Error ? error.message : String(error);
    tell({ type: "failed", message, recording: act?.abandon() });
  };
  addEventListener("error", (event) => fail(event.error ?? event.message));

  try {
    const [compiled, createView] = await Promise.all([WebAssembly.compile(module), load(source)]);
    const view = createView({
      root: document.body.appendChild(document.createElement("main")),
      manifest,
      mode: replay ? "replay" : "play",
      pause: () => void act?.obey({ type: "pause" }),
    });
    const props = { cartridge: { module: compiled, manifest, imports: view.imports }, view, tell };
    act = await (replay ? showReplay(props, replay) : livePlay(props));

    port.onmessage = async ({ data: command }: MessageEvent<StageCommand>) => {
      try {
        if (command.type === "mute") view.setMuted?.(command.muted);
        else await act?.obey(command);
      } catch (error) {
        fail(error);
      }
    };
    addEventListener("pagehide", ({ persisted }) => persisted || view.dispose?.());
    tell({ type: "ready", controls: view.controls ?? [] });
  } catch (error) {
    fail(error);
  }
}

async function load(source: string): Promise<CreateView> {
  // Only the server's policy makes this a sandbox, and a proxy could drop it.
  if (origin !== "null") throw new Error("the stage came without its content security policy");
  // Without a name, each line of a stack trace would hold the whole script.
  const named = encodeURIComponent(`${source}\n//# sourceURL=view.js`);
  const script = await import(`data:text/javascript;charset=utf-8,${named}`);
  if (typeof script.default === "function") return script.default;
  throw new TypeError("the view script's default export is not a function");
}
