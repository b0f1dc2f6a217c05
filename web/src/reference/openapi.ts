// The part of OpenAPI that the server's document uses.

export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  description?: string;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  allOf?: Schema[];
  oneOf?: Schema[];
}

export interface Body {
  description?: string;
  content?: Record<string, { schema?: Schema }>;
}

export interface Field {
  name: string;
  schema?: Schema;
  description?: string | undefined;
  required?: boolean;
}

interface Operation {
  operationId: string;
  summary?: string;
  description?: string;
  parameters?: (Field & { in: string })[];
  requestBody?: Body;
  responses: Record<string, Body>;
  security?: Record<string, string[]>[];
}

export interface Document {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export interface Call extends Operation {
  method: string;
  path: string;
}

/** A call goes under the first that its path fits. */
const TOPICS: [string, RegExp][] = [
  ["Players", /^\/v1\/(players|logins)/],
  ["Tickets and runs", /^\/v1\/(tickets|runs|games\/\{game\}\/ticket)/],
  ["Boards", /^\/v1\/games\/\{game\}\/boards/],
  ["Games", /^\/v1\/games/],
  ["Telemetry", /^\/v1\/telemetry/],
  ["The operator", /^\/v1\/admin/],
  ["The server", /^/],
];

export function callsByTopic({ paths }: Document): [string, Call[]][] {
  const calls = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method, path })),
  );
  const topicOf = ({ path }: Call) => TOPICS.find(([, pattern]) => pattern.test(path))?.[0];
  return TOPICS.map(([topic]) => [topic, calls.filter((call) => topicOf(call) === topic)]);
}

export function fieldsOf({ properties = {}, required = [] }: Schema): Field[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    schema,
    description: schema.description ?? schema.oneOf?.find((one) => one.description)?.description,
    required: required.includes(name),
  }));
}
