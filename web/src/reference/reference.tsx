import { useState } from "preact/hooks";
import { CallEntry } from "./call.tsx";
import { callsByTopic, type Document } from "./openapi.ts";
import { Prose, Shape } from "./shape.tsx";

export function Reference({ api }: { api: Document }) {
  const [wanted, setWanted] = useState("");
  const words = wanted.toLowerCase().split(/\s+/);
  const fits = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const topics = callsByTopic(api)
    .map(([topic, calls]) => ({
      topic,
      calls: calls.filter(({ method, path, summary }) => fits(`${method} ${path} ${summary}`)),
    }))
    .filter(({ calls }) => calls.length > 0);

  return (
    <main>
      <h1>The HTTP API</h1>
      <p>
        Drawn from this server's <a href="/openapi.json">OpenAPI document</a>. A call marked player,
        operator or app takes that token, as <code>Authorization: Bearer TOKEN</code>.
      </p>
      <input
        type="search"
        aria-label="Find a call"
        placeholder="Find a call"
        onInput={({ currentTarget }) => setWanted(currentTarget.value)}
      />
      {topics.length === 0 && <p role="status">No call fits.</p>}
      {topics.map(({ topic, calls }) => (
        <section key={topic}>
          <h2>{topic}</h2>
          {calls.map((call) => (
            <CallEntry key={call.operationId} call={call} />
          ))}
        </section>
      ))}
      <h2>Types</h2>
      {Object.entries(api.components.schemas).map(([name, schema]) => (
        <article key={name} id={name}>
          <h3>{name}</h3>
          <p>
            <Prose text={schema.description} />
          </p>
          <Shape schema={schema} />
        </article>
      ))}
    </main>
  );
}
