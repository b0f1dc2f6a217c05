/** The button that Enter presses from anywhere on the page. */
export function MainButton({ onClick, children }: { onClick(): void; children: string }) {
  return (
    <button type="button" class="button primary" aria-keyshortcuts="Enter" onClick={onClick}>
      {children}
      <span class="key-hint" aria-hidden="true">
        Enter
      </span>
    </button>
  );
}

export function ReloadButton() {
  return (
    <button type="button" class="button primary" onClick={() => location.reload()}>
      Reload
    </button>
  );
}
