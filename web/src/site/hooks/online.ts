import { useEffect, useState } from "preact/hooks";

/** What the browser believes. It knows nothing of a captive portal, or of a server that is down. */
export function useOnline(): boolean {
  const [online, setOnline] = useState(navigator.onLine);
  useEffect(() => {
    const leaving = new AbortController();
    for (const type of ["online", "offline"]) {
      addEventListener(type, () => setOnline(navigator.onLine), { signal: leaving.signal });
    }
    return () => leaving.abort();
  }, []);
  return online;
}
