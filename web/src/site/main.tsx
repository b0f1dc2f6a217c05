import { render } from "preact";
import { App } from "./app.tsx";
import { leftOver, submissions } from "./server.ts";

render(<App />, document.body);
for (const run of leftOver) void submissions.submit(run);
