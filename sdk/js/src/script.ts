// `reprise.js`: the whole SDK and the element as one file, which every server hands out.

import { RepriseBoard } from "./board.ts";

export * from "./board.ts";
export * from "./index.ts";

RepriseBoard.defaultServer = import.meta.url.replace(/\/[^/?#]*([?#].*)?$/, "");
