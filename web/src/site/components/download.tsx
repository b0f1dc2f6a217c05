/** Long enough for a browser that first asks where to save. */
const URL_LIFETIME_MS = 60_000;

export function saveFile(name: string, file: Blob): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
}

interface Props {
  name: string;
  /** `undefined` if the run has gone meanwhile. */
  text(): string | Promise<string | undefined>;
  look?: "button" | "link";
}

export function DownloadReplay({ name, text, look = "button" }: Props) {
  const download = async () => {
    const file = await text();
    if (file === undefined) return;
    saveFile(`${name}.replay.json`, new Blob([file], { type: "application/json" }));
  };
  return (
    <button type="button" class={look} onClick={download}>
      Download replay
    </button>
  );
}
