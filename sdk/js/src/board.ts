// `@reprise/sdk/board`. Importing it defines `<reprise-board>`.

import { RepriseBoard } from "./board/element.ts";

export { type FormatValue, RepriseBoard } from "./board/element.ts";

declare global {
  interface HTMLElementTagNameMap {
    "reprise-board": RepriseBoard;
  }
}

// A page may load the SDK twice, from two bundles or two servers.
if (!globalThis.customElements?.get("reprise-board")) {
  globalThis.customElements?.define("reprise-board", RepriseBoard);
}
