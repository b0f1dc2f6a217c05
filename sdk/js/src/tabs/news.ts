/** Tells every tab, this one included. */
export class News<Item> {
  readonly #channel: BroadcastChannel | undefined;
  readonly #closed: AbortSignal;
  readonly #listeners: ((item: Item) => void)[] = [];

  constructor(channel: BroadcastChannel | undefined, closed: AbortSignal) {
    this.#channel = channel;
    this.#closed = closed;
    const receive = ({ data }: MessageEvent<{ news?: Item }>) => data.news && this.#tell(data.news);
    channel?.addEventListener("message", receive, { signal: closed });
  }

  listen(listener: (item: Item) => void): void {
    this.#listeners.push(listener);
  }

  publish(news: Item): void {
    if (this.#closed.aborted) return;
    this.#channel?.postMessage({ news });
    this.#tell(news);
  }

  #tell(item: Item): void {
    for (const listener of this.#listeners) listener(item);
  }
}
