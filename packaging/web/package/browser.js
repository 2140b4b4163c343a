// The entry point for pages and workers. index.d.ts describes it.
import { installInMemory, throwingModule } from "./plugins.js";

async function download(url) {
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(`h5press: cannot fetch ${url}: status ${response.status}`);
  }
  return new Uint8Array(await response.arrayBuffer());
}

export async function install(h5wasm) {
  await installInMemory(await throwingModule(h5wasm), download);
}
