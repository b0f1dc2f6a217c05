// What `reprise game dev` has in place of the site's service worker. A browser that kept the site
// from this address would go on showing that copy, so this one takes over and removes itself.

declare const self: {
  addEventListener(
    type: "install" | "activate",
    on: (event: { waitUntil(work: Promise<unknown>): void }) => void,
  ): void;
  skipWaiting(): Promise<void>;
  registration: ServiceWorkerRegistration;
  clients: { matchAll(): Promise<{ url: string; navigate(url: string): Promise<unknown> }[]> };
};

async function leave(): Promise<void> {
  const kept = (await caches.keys()).filter((name) => name.startsWith("reprise site "));
  await Promise.all(kept.map((name) => caches.delete(name)));
  await self.registration.unregister();
  if (kept.length === 0) return;
  // An address that differs only in its hash would not be loaded again.
  for (const page of await self.clients.matchAll()) page.navigate("/").catch(() => {});
}

self.addEventListener("install", (event) => event.waitUntil(self.skipWaiting()));
self.addEventListener("activate", (event) => event.waitUntil(leave()));

export {};
