// What the browser and Node have in common. HDF5 takes the first plugin that it finds for an id, so
// ours have a folder of their own, at the end of its search path, and replace nobody's.

// Each URL is spelled out, which is how bundlers find the files.
const PLUGINS = {
  bitround: new URL("./plugins/libh5press_bitround.so", import.meta.url),
  deflate: new URL("./plugins/libh5press_deflate.so", import.meta.url),
  passthrough: new URL("./plugins/libh5press_passthrough.so", import.meta.url),
  predict: new URL("./plugins/libh5press_predict.so", import.meta.url),
  quantize: new URL("./plugins/libh5press_quantize.so", import.meta.url),
  zstd: new URL("./plugins/libh5press_zstd.so", import.meta.url),
};
const FOLDER_IN_MEMORY = "/h5press/plugins";

/** Waits for h5wasm's module. Unless its errors throw, a failed read returns stale memory. */
export async function throwingModule(h5wasm) {
  const module = await h5wasm?.ready;
  if (!module?.activate_throwing_error_handler) {
    throw new TypeError("h5press: install() takes the default export of h5wasm 0.8.7 or later");
  }
  module.activate_throwing_error_handler();
  return module;
}

/** Puts a folder of the module's file system last on HDF5's plugin path, unless it is on it. */
export function searchLast(module, folder) {
  const paths = module.get_plugin_search_paths();
  if (paths.includes(folder)) return;
  // h5wasm can only insert ahead of an entry. So the folder goes first, and the others overtake it.
  module.insert_plugin_search_path(folder, 0);
  paths.forEach((path, place) => {
    module.remove_plugin_search_path(place + 1);
    module.insert_plugin_search_path(path, place);
  });
}

/** Installs the plugins in a file system in memory. `load(url)` gives a Uint8Array. */
export async function installInMemory(module, load) {
  const copy = async ([name, url]) => {
    const bytes = await load(url);
    if (!WebAssembly.validate(bytes)) {
      throw new Error(`h5press: ${url} is not WebAssembly that can run here`);
    }
    module.FS.writeFile(`${FOLDER_IN_MEMORY}/libh5press_${name}.so`, bytes);
  };
  module.FS.mkdirTree(FOLDER_IN_MEMORY);
  await Promise.all(Object.entries(PLUGINS).map(copy));
  searchLast(module, FOLDER_IN_MEMORY);
}
