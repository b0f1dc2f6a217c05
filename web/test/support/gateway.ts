import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import { onTestFinished } from "vitest";

export type Gateway = Awaited<ReturnType<typeof gateway>>;

/** The network between a browser and a server, which holds for a service worker too. */
export async function gateway(server: string) {
  const network = {
    url: "",
    state: "open" as "open" | "cut" | "portal",
    /** Every request that reached the server. */
    log: [] as { method: string; path: string; status: number }[],
    /** Served in the server's place, by path. */
    files: new Map<string, { type: string; body: string | Buffer }>(),
    /** Holds up the answer to a submission. */
    beforeVerdict: async () => {},
    leadTo(other: string) {
      server = other;
    },
    /** The status of each submission that reached the server. */
    verdicts: () =>
      network.log.filter(({ path }) => path.endsWith("/run")).map(({ status }) => status),
  };

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const { method = "GET", url: path = "/" } = request;
    const file = network.files.get(path);
    if (file) return response.writeHead(200, { "content-type": file.type }).end(file.body);
    if (network.state === "cut") return response.destroy();
    if (network.state === "portal") {
      return response
        .writeHead(200, { "content-type": "text/html" })
        .end("<h1>Sign in to Wi-Fi</h1>");
    }
    const sent = Object.entries(request.headers).filter(([name]) =>
      /^(authorization|content-type)$/.test(name),
    );
    const body = method === "GET" ? undefined : new Uint8Array(await buffer(request));
    const answer = await fetch(server + path, {
      method,
      headers: sent as string[][] as HeadersInit,
      body,
    });
    if (answer.body && path.includes("/live")) {
      response.writeHead(answer.status, Object.fromEntries(answer.headers));
      return pipeline(answer.body as ReadableStream, response);
    }
    const bytes = Buffer.from(await answer.arrayBuffer());
    network.log.push({ method, path, status: answer.status });
    if (path.endsWith("/run")) await network.beforeVerdict();
    return response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(bytes);
  }

  const listener = createServer((request, response) => {
    handle(request, response).catch(() => response.destroy());
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void listener.close().closeAllConnections());
  await once(listener, "listening");
  network.url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  return network;
}
