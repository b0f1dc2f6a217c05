import { ApiError, ConnectionError } from "@reprise/sdk";

const TOKEN_KEY = "reprise.operator";
const PATIENCE_MS = 30_000;

/** The operator's calls. The token is kept for as long as the tab. */
export class Operator {
  constructor(readonly token: string) {}

  static remembered(): Operator | undefined {
    const token = sessionStorage.getItem(TOKEN_KEY);
    return token ? new Operator(token) : undefined;
  }

  static remember(operator: Operator | undefined): void {
    if (operator) sessionStorage.setItem(TOKEN_KEY, operator.token);
    else sessionStorage.removeItem(TOKEN_KEY);
  }

  async get<T>(path: string): Promise<T> {
    const headers = { authorization: `Bearer ${encodeURIComponent(this.token)}` };
    const { ok, body } = await fetch(path, { headers, signal: AbortSignal.timeout(PATIENCE_MS) })
      .then(async (response) => ({ ok: response.ok, body: await response.json() }))
      .catch((cause) => {
        throw new ConnectionError("the server could not be reached", { cause });
      });
    if (!ok) throw new ApiError(body);
    return body;
  }
}
