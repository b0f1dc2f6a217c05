/** The bytes of `reprise.wasm`, where they are, or what they compile to. */
export type ModuleSource = URL | BufferSource | WebAssembly.Module;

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
  try {
    return await WebAssembly.compile(source instanceof URL ? await read(source) : source);
  } catch (cause) {
    const what = source instanceof URL ? source.href : "the given bytes";
    throw new Error(`the SDK's WebAssembly module could not be loaded from ${what}`, { cause });
  }
}

async function read(url: URL): Promise<BufferSource> {
  const { process } = globalThis as NodeGlobals;
  if (process && url.protocol === "file:") {
    return process.getBuiltinModule("node:fs/promises").readFile(url);
  }
  return (await fetch(url)).arrayBuffer();
}
