import assert from "node:assert/strict";
import fs, { readdirSync } from "node:fs";
import { mock } from "node:test";

export const GOLDEN = process.env.H5PRESS_GOLDEN;
export const { default: h5wasm } = await import(`${process.env.H5WASM ?? "h5wasm"}/node`);
export const hdf5 = await h5wasm.ready;

export const goldenFiles = readdirSync(GOLDEN, { recursive: true }).filter((name) =>
  name.endsWith(".h5"),
);

export const open = (path, mode = "r") => new h5wasm.File(path, mode);

/** The unfiltered copy that make_files.py made of a golden file. */
export const twinOf = (name) => open(`files/twin-${name.replaceAll("/", "-")}`);

export function datasetsOf(file) {
  const datasets = file
    .paths()
    .map((path) => file.get(path))
    .filter((item) => item instanceof h5wasm.Dataset);
  assert.ok(datasets.length > 0);
  return datasets;
}

/** A dataset's values as bytes, which also serves for types that h5wasm cannot convert. */
export function bytesOf(dataset) {
  const size = dataset.metadata.size * dataset.metadata.total_size;
  const address = hdf5._malloc(size);
  try {
    hdf5.HEAPU8.fill(0xa5, address, address + size);
    hdf5.get_dataset_data(dataset.file_id, dataset.path, null, null, null, BigInt(address));
    return Buffer.from(hdf5.HEAPU8.slice(address, address + size));
  } finally {
    hdf5._free(address);
  }
}

export function assertSame(dataset, expected) {
  assert.ok(bytesOf(dataset).equals(bytesOf(expected)), `${dataset.path} differs`);
}

/** Asserts that a read fails in a filter, and gives what the plugin wrote to standard error. */
export function causeOfFailure(read) {
  let cause = "";
  const { writeSync } = fs;
  const write = mock.method(fs, "writeSync", (descriptor, ...rest) => {
    if (descriptor !== process.stderr.fd) return writeSync(descriptor, ...rest);
    const [bytes, offset, length] = rest;
    cause += Buffer.from(bytes.buffer, bytes.byteOffset + offset, length);
    return length;
  });
  try {
    assert.throws(read, /filter returned failure/);
  } finally {
    write.mock.restore();
  }
  return cause;
}
