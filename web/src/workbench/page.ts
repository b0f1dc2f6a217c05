// Added to the site by `reprise game dev`: it shows how the build is doing, and reloads on a new one.

import { href } from "../site/routes.ts";

/** It asks again and again, as a stream would hold one of a browser's six connections in each tab. */
const INTERVAL_MS = 250;
const INTERVAL_WHILE_STOPPED_MS = 3_000;

interface Status {
  revision: string;
  game: string;
  building: boolean;
  failure: string | null;
}

const loaded = document.currentScript?.dataset ?? {};
const panel = document.createElement("aside");
const heading = panel.appendChild(document.createElement("strong"));
const output = panel.appendChild(document.createElement("pre"));
let reloading = false;

function show(state: string, title: string, text = ""): void {
  panel.dataset.state = state;
  // Setting the same text again would undo a selection in it.
  if (heading.textContent !== title) heading.textContent = title;
  if (output.textContent !== text) output.textContent = text;
}

function reload({ game }: Status): void {
  reloading = true;
  if (game !== loaded.game) history.replaceState(null, "", href.play(game));
  location.reload();
}

async function follow(): Promise<void> {
  const status = await fetch("/workbench/status")
    .then((answer) => (answer.ok ? (answer.json() as Promise<Status>) : undefined))
    .catch(() => undefined);
  if (!status) show("stopped", "reprise game dev has stopped");
  else if (status.revision !== "" && status.revision !== loaded.revision) return reload(status);
  else if (status.building) show("building", "Building…");
  else if (status.failure) show("failed", "The game was not published", status.failure);
  else show("current", "");
  setTimeout(follow, status ? INTERVAL_MS : INTERVAL_WHILE_STOPPED_MS);
}

// The site has the browser ask before it leaves a run.
addEventListener("beforeunload", (event) => reloading && event.stopImmediatePropagation());
panel.className = "workbench";
panel.setAttribute("role", "status");
panel.setAttribute("aria-label", "Build");
// The body is the site's to draw.
document.documentElement.append(panel);
void follow();
