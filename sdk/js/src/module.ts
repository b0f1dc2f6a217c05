/** The bytes of `reprise.wasm`, where they are, or what they compile to. */
export type ModuleSource = string | URL | BufferSource | WebAssembly.Module;

/** The part of Node that is needed, reached in a way that no bundler tries to follow. */
interface NodeGlobals {
  process?: {
    getBuiltinModule(name: "node:fs/promises"): { readFile(file: URL): Promise<BufferSource> };
  };
}

/** By default it lies beside this file. Bundlers know this way of saying so. */
export async function compile(
  source: ModuleSource = new URL("./reprise.wasm", import.meta.url),
): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  const isAddress = typeof source === "string" || source instanceof URL;
  try {
    return await WebAssembly.compile(isAddress ? await read(`${source}`) : source);
  } catch (cause) {
    const what = `the SDK's WebAssembly module could not be loaded`;
    const why = cause instanceof Error ? cause.message : String(cause);
    throw new Error(`${what} from ${isAddress ? source : "the given bytes"}: ${why}`, { cause });
  }
}

async function read(url: string): Promise<BufferSource> {
  const { process } = globalThis as NodeGlobals;
  if (process && url.startsWith("file:")) {
    return process.getBuiltinModule("node:fs/promises").readFile(new URL(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the answer was HTTP ${response.status}`);
  return response.arrayBuffer();
}
