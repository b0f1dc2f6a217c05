import type { ComponentChildren } from "preact";
import { type Field, fieldsOf, type Schema } from "./openapi.ts";

/** The document's text is Markdown, of which it uses only code spans. */
export function Prose({ text = "" }: { text: string | undefined }) {
  return <>{text.split("`").map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

const joined = (parts: ComponentChildren[], word: string) =>
  parts.flatMap((part, index) => (index ? [` ${word} `, part] : [part]));

export function Shape({ schema = {} }: { schema: Schema | undefined }) {
  const { $ref, type = "any", format, items, additionalProperties: values, allOf, oneOf } = schema;
  const shape = (inner: Schema) => <Shape schema={inner} />;
  const name = $ref?.split("/").at(-1);
  if (name) return <a href={`#${name}`}>{name}</a>;
  if (allOf) return <>{joined(allOf.map(shape), "with")}</>;
  if (oneOf) return <>{joined(oneOf.map(shape), "or")}</>;
  if (schema.properties) return <Fields fields={fieldsOf(schema)} />;
  if (schema.enum) return <Prose text={schema.enum.map((value) => `\`${value}\``).join(", ")} />;

  const kinds = [type].flat().map((kind) => {
    if (kind === "array") return ["list of ", shape(items ?? {})];
    if (kind === "object" && typeof values === "object") return ["map of ", shape(values)];
    return format && kind !== "null" ? `${kind} (${format})` : kind;
  });
  return <>{joined(kinds, "or")}</>;
}

export function Fields({ fields }: { fields: Field[] }) {
  return (
    <dl class="fields">
      {fields.map(({ name, schema, description, required }) => (
        <div key={name}>
          <dt>
            <code>{name}</code> {!required && <small>optional</small>}
          </dt>
          <dd class="shape">
            <Shape schema={schema} />
          </dd>
          <dd>
            <Prose text={description} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
