import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { install } from "h5press-wasm";
import { install_local_plugins } from "h5wasm-plugins";

import {
  assertSame,
  datasetsOf,
  GOLDEN,
  goldenFiles,
  h5wasm,
  hdf5,
  open,
  twinOf,
} from "./support.js";

const PLUGINS = "node_modules/h5press-wasm/plugins";

install_local_plugins(hdf5);
const pathsBefore = hdf5.get_plugin_search_paths();
await install(h5wasm);

test("the plugins go last on the path, once", async () => {
  await install(h5wasm);
  const paths = hdf5.get_plugin_search_paths();
  assert.deepEqual(paths.slice(0, -1), pathsBefore);
  assert.ok(paths.at(-1).endsWith(PLUGINS));
});

test("a zstd plugin that was there first still writes", () => {
  const data = new Int32Array(1000).fill(7);
  const options = { name: "d", data, chunks: [1000], compression: 32015, compression_opts: [3] };
  const dataset = open("files/other.h5", "w").create_dataset(options);
  assert.deepEqual(dataset.value, data);
  assert.doesNotMatch(dataset.filters[0].name, /h5press/);
});

test("beside h5wasm-plugins, the golden files of the other filters read too", () => {
  for (const name of goldenFiles) {
    const twin = twinOf(name);
    for (const dataset of datasetsOf(open(`${GOLDEN}/${name}`))) {
      // Its Blosc calls zlib's uncompress(), which h5wasm does not export.
      if (!dataset.path.startsWith("/blosc_zlib/")) assertSame(dataset, twin.get(dataset.path));
    }
  }
});

test("anything but h5wasm is refused", async () => {
  await assert.rejects(install(undefined), /takes the default export of h5wasm/);
  await assert.rejects(install({ ready: {} }), /takes the default export of h5wasm/);
});

// A missing function would go unnoticed until the first chunk that needs it.
test("the plugins import only what h5wasm exports, and export only their entry points", () => {
  const files = readdirSync(PLUGINS);
  assert.equal(files.length, 6);
  for (const file of files) {
    const plugin = new WebAssembly.Module(readFileSync(`${PLUGINS}/${file}`));
    const missing = WebAssembly.Module.imports(plugin)
      .filter(
        ({ kind, module }) =>
          (kind === "function" && module === "env") || module.startsWith("GOT."),
      )
      .filter(({ name }) => hdf5[`_${name}`] === undefined);
    assert.deepEqual(missing, [], file);
    const exported = WebAssembly.Module.exports(plugin).map(({ name }) => name);
    assert.deepEqual(exported.filter((name) => !name.startsWith("__")).sort(), [
      "H5PLget_plugin_info",
      "H5PLget_plugin_type",
    ]);
  }
});
