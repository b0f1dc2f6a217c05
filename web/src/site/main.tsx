import { render } from "preact";
import { App } from "./app.tsx";
import { protectWaitingRuns } from "./lasting-storage.ts";

protectWaitingRuns();
render(<App />, document.body);
