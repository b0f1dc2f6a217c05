import type { Body, Call } from "./openapi.ts";
import { Fields, Prose, Shape } from "./shape.tsx";

export function CallEntry({ call }: { call: Call }) {
  const { method, path, summary, description, parameters, requestBody, responses } = call;
  const holders = call.security?.map((scheme) => Object.keys(scheme)[0] ?? "anyone");
  const query = parameters?.filter((parameter) => parameter.in !== "path") ?? [];
  return (
    <details id={call.operationId}>
      <summary>
        <b data-method={method}>{method}</b> <code>{path}</code>
        {holders && <small>{holders.join(" or ")}</small>}
        <p>
          <Prose text={summary} />
        </p>
      </summary>
      {description && (
        <p>
          <Prose text={description} />
        </p>
      )}
      {query.length > 0 && [<h3 key="title">Query</h3>, <Fields key="fields" fields={query} />]}
      {requestBody && [<h3 key="title">Body</h3>, <Content key="body" body={requestBody} />]}
      <h3>Answers</h3>
      <dl class="fields">
        {Object.entries(responses).map(([status, body]) => (
          <div key={status}>
            <dt>{status === "default" ? "any other" : status}</dt>
            <dd>
              <Content body={body} />
            </dd>
            <dd>
              <Prose text={body.description} />
            </dd>
          </div>
        ))}
      </dl>
    </details>
  );
}

function Content({ body }: { body: Body }) {
  return (
    <>
      {Object.entries(body.content ?? {}).map(([media, { schema }]) => (
        <div key={media} class="shape">
          {media.endsWith("json") ? <Shape schema={schema} /> : media}
        </div>
      ))}
    </>
  );
}
