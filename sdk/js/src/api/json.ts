import { isInteger, parse, stringify } from "lossless-json";

/** Like `JSON.parse`, but every integer comes out as an exact `bigint`. */
export function parseJson(text: string): unknown {
  return parse(text, null, (number) => (isInteger(number) ? BigInt(number) : Number(number)));
}

/** Like `JSON.stringify`, but a `bigint` goes in as an exact integer. */
export function stringifyJson(value: object): string {
  return stringify(value) ?? "null";
}
