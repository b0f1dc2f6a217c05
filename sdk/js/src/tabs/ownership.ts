import { randomId } from "../random.ts";
import { StorageError } from "../storage/errors.ts";
import type { Store } from "../storage/tables.ts";
import { ignore, SECOND, within } from "../waiting.ts";
import type { Device } from "./device.ts";
import { fenced } from "./fence.ts";
import type { Lock } from "./locks.ts";

/** An owner that is silent for longer is taken to be frozen. Being wrong costs a repeated call. */
const PATIENCE_MS = 3 * SECOND;

/** Starts the owner's work, which ends with `term`, and gives what answers each request. */
export type Duties<Request> = (
  store: Store,
  term: AbortSignal,
) => (request: Request) => Promise<unknown>;

type Reply = { value: unknown } | { failure: string };
type Post<Request> = { asks: string; request: Request } | { answers: string; reply: Reply };

/** One tab at a time is the owner. Any tab can ask something of it, and replaces it if it is silent. */
export class Ownership<Request> {
  readonly #device: Device;
  readonly #closed: AbortSignal;
  /** By request. Each is called with nothing if this tab becomes the owner first. */
  readonly #awaited = new Map<string, (reply?: Reply) => void>();
  #handle: ((request: Request) => Promise<unknown>) | undefined;
  #place = new AbortController();

  constructor(device: Device, duties: Duties<Request>, closed: AbortSignal) {
    this.#device = device;
    this.#closed = closed;
    const receive = ({ data }: MessageEvent<Post<Request>>) => void this.#receive(data);
    device.channel?.addEventListener("message", receive, { signal: closed });
    closed.addEventListener("abort", () => this.#place.abort());
    void this.#serve(duties);
  }

  async ask(request: Request): Promise<unknown> {
    for (;;) {
      if (this.#closed.aborted) throw new Error("the SDK has been closed");
      const reply = await (this.#handle ? this.#answer(request) : this.#askAnotherTab(request));
      if (reply && "failure" in reply) throw new StorageError(reply.failure);
      if (reply) return reply.value;
    }
  }

  async #askAnotherTab(request: Request): Promise<Reply | undefined> {
    const id = randomId();
    const reply = new Promise<Reply | undefined>((resolve) => this.#awaited.set(id, resolve));
    this.#post({ asks: id, request });
    const answer = await within(PATIENCE_MS, reply);
    this.#awaited.delete(id);
    if (!answer && !this.#handle) this.#place.abort();
    return answer;
  }

  /** Nothing if this tab turns out not to be the owner. */
  async #answer(request: Request): Promise<Reply | undefined> {
    const handle = this.#handle;
    try {
      return handle && { value: await handle(request) };
    } catch (error) {
      const failure = error instanceof Error ? error.message : String(error);
      return handle === this.#handle ? { failure } : undefined;
    }
  }

  async #receive(post: Post<Request>): Promise<void> {
    if ("answers" in post) this.#awaited.get(post.answers)?.(post.reply);
    if (!("asks" in post)) return;
    const reply = await this.#answer(post.request);
    if (reply) this.#post({ answers: post.asks, reply });
  }

  #post(post: Post<Request>): void {
    if (!this.#closed.aborted) this.#device.channel?.postMessage(post);
  }

  async #serve(duties: Duties<Request>): Promise<void> {
    for (let lock = await this.#nextTurn(); lock; lock = await this.#nextTurn()) {
      const term = new AbortController();
      const resign = () => {
        if (term.signal.aborted) return;
        this.#handle = undefined;
        term.abort();
        lock?.release();
      };
      this.#closed.addEventListener("abort", resign, { signal: term.signal });
      this.#handle = duties(fenced(this.#device.store, resign), term.signal);
      for (const wake of this.#awaited.values()) wake();
      lock.gone.then(resign);
      if (this.#closed.aborted) resign();
      else await new Promise((ended) => term.signal.addEventListener("abort", ended));
    }
  }

  /** Waits in line for the lock. Giving up that place means taking the lock by force. */
  async #nextTurn(): Promise<Lock | undefined> {
    const take = async (options: LockOptions) =>
      this.#closed.aborted ? undefined : this.#device.acquire("owner", options).catch(ignore);
    this.#place = new AbortController();
    return (await take({ signal: this.#place.signal })) ?? take({ steal: true });
  }
}
