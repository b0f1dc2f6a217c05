// The service worker: it keeps one whole release of the site's files, so that the site opens with no
// network. The API is not its business. The pages keep what they have seen, and the SDK the runs.

import { ACTIVATE } from "./messages.ts";

/** Each file's path, with its digest. The build writes them in. */
declare const FILES: Record<string, string>;
declare const RELEASE: string;

interface Events {
  install: { waitUntil(work: Promise<unknown>): void };
  activate: Events["install"];
  fetch: Events["install"] & { request: Request; respondWith(response: Promise<Response>): void };
  message: { data: unknown };
}

/** TypeScript's own types for a worker cannot be in one project with those for a page. */
declare const self: {
  addEventListener<Type extends keyof Events>(type: Type, on: (event: Events[Type]) => void): void;
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
};

const PREFIX = "reprise site ";
const CACHE = PREFIX + RELEASE;

/** The digests keep out a captive portal's page, and the files of a release deployed meanwhile. */
async function install(): Promise<void> {
  const requests = Object.entries(FILES).map(
    ([path, integrity]) => new Request(path, { integrity, cache: "no-cache" }),
  );
  await (await caches.open(CACHE)).addAll(requests);
}

async function activate(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("message", ({ data }) => data === ACTIVATE && self.skipWaiting());
self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (event.request.method !== "GET" || origin !== location.origin || !FILES[pathname]) return;
  const kept = caches.match(pathname, { cacheName: CACHE, ignoreVary: true });
  event.respondWith(kept.then((response) => response ?? fetch(event.request)));
  // A cache can be lost, as when a release takes over while the next one is being installed.
  if (pathname === "/")
    event.waitUntil(kept.then((response) => (response ? undefined : install())));
});
