/** Long enough for a browser that first asks where to save. */
const URL_LIFETIME_MS = 60_000;

export function DownloadReplay({ name, text }: { name: string; text(): string }) {
  const download = () => {
    const href = URL.createObjectURL(new Blob([text()], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: `${name}.replay.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
  };
  return (
    <button type="button" class="button" onClick={download}>
      Download replay
    </button>
  );
}
