// The entry point for Node. index.d.ts describes it.
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";

import { installInMemory, searchLast, throwingModule } from "./plugins.js";

const FOLDER_ON_DISK = fileURLToPath(new URL("./plugins", import.meta.url));

export async function install(h5wasm) {
  const module = await throwingModule(h5wasm);
  // "h5wasm/node" sees the real file system, where nothing is to be written. "h5wasm" has its own.
  if (module.FS.analyzePath(FOLDER_ON_DISK).exists) {
    searchLast(module, FOLDER_ON_DISK);
  } else {
    await installInMemory(module, readFile);
  }
}
