import { useEffect, useState } from "preact/hooks";
import { ACTIVATE } from "../../worker/messages.ts";

/**
 * Installs the site for offline use. Once a newer release is ready, gives the way to switch to it.
 * Otherwise it takes over when every tab has been closed, so that none is changed under a run.
 */
export function useUpdate(): (() => void) | undefined {
  const [next, setNext] = useState<ServiceWorker>();

  useEffect(() => {
    // There is none at a plain-http address, and a private window may refuse it.
    navigator.serviceWorker?.register("/service-worker.js").then(watch, () => {});

    function watch(registration: ServiceWorkerRegistration | undefined) {
      const look = () => {
        if (registration?.waiting && navigator.serviceWorker.controller)
          setNext(registration.waiting);
        registration?.installing?.addEventListener("statechange", look);
      };
      registration?.addEventListener("updatefound", look);
      look();
    }
  }, []);

  if (!next) return undefined;
  return () => {
    // Another tab may have switched already.
    if (next.state !== "installed") return location.reload();
    navigator.serviceWorker.addEventListener("controllerchange", () => location.reload());
    next.postMessage(ACTIVATE);
  };
}
