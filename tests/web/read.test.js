import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { install } from "h5press-wasm";

import {
  assertSame,
  bytesOf,
  causeOfFailure,
  datasetsOf,
  GOLDEN,
  goldenFiles,
  h5wasm,
  open,
  twinOf,
} from "./support.js";

// bzip2, LZF, Blosc, LZ4 and bitshuffle
const LEFT_TO_OTHERS = [307, 32000, 32001, 32004, 32008];

await install(h5wasm);

for (const name of goldenFiles) {
  test(`golden file ${name}`, () => {
    const file = open(`${GOLDEN}/${name}`);
    const twin = twinOf(name);
    for (const dataset of datasetsOf(file)) {
      if (dataset.filters.some(({ id }) => LEFT_TO_OTHERS.includes(id))) {
        assert.match(name, /^shared-ids/);
        continue;
      }
      assertSame(dataset, twin.get(dataset.path));
      if (dataset.path.endsWith("/stored")) assertSame(dataset, dataset.parent.get("expected"));
    }
  });
}

const chunks = open("files/chunks.h5");
const chunkNames = readdirSync(`${GOLDEN}/chunks`).filter((name) => name.endsWith(".predict"));

test("there are golden files, and chunks of both kinds", () => {
  assert.ok(goldenFiles.includes("1.0.h5"));
  assert.ok(
    chunkNames.includes("1.1-fitted-sea.predict") && chunkNames.includes("invalid-cut.predict"),
  );
});

for (const name of chunkNames.map((file) => file.replace(/\.predict$/, ""))) {
  test(`golden chunk ${name}`, () => {
    const read = () => bytesOf(chunks.get(name));
    if (name.startsWith("invalid-")) {
      const reason = readFileSync(`${GOLDEN}/chunks/${name}.error`, "utf8").trim();
      const cause = causeOfFailure(read);
      assert.ok(cause.startsWith("h5press predict: ") && cause.includes(reason), cause);
    } else {
      assert.ok(read().equals(readFileSync(`${GOLDEN}/chunks/${name}.raw`)));
    }
  });
}

test("what the native plugins write today reads bit for bit", () => {
  const twin = open("files/twin-fresh.h5");
  for (const dataset of datasetsOf(open("files/fresh.h5")))
    assertSame(dataset, twin.get(dataset.path));
});

test("a damaged chunk throws each time, and other datasets still read", () => {
  const file = open("files/damaged.h5");
  for (let round = 0; round < 20; round++) {
    for (const name of ["predict", "deflate", "zstd"]) {
      assert.match(
        causeOfFailure(() => file.get(name).value),
        new RegExp(`h5press ${name}: damaged chunk`),
      );
    }
    assert.deepEqual([...file.get("sound").slice([[7, 10]])], [7, 8, 9]);
  }
});

test("a filter with no plugin throws", () => {
  assert.throws(() => open(`${GOLDEN}/shared-ids/h5py.h5`).get("lzf/ramp").value, /not registered/);
});
