import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { test } from "node:test";

import { install } from "h5press-wasm";

import { assertSame, causeOfFailure, datasetsOf, GOLDEN, h5wasm, open, twinOf } from "./support.js";

const IDS = [48501, 48502, 48503, 48504, 32015, 32032];
const REFUSAL = /encoding is disabled/;

await install(h5wasm);

test("a new dataset cannot have these filters", () => {
  const file = open("files/new.h5", "w");
  const create = (name, compression) =>
    file.create_dataset({
      name,
      data: new Float32Array([1, 2]),
      chunks: [2],
      compression,
      compression_opts: [1],
    });
  for (const id of IDS) assert.throws(() => create(`with ${id}`, id), REFUSAL);
  assert.deepEqual([...create("with gzip", "gzip").value], [1, 2]);
  assert.deepEqual(file.keys(), ["with gzip"]);
});

test("an existing dataset refuses new values, and keeps its own", () => {
  const name = "appendable/1.0.h5";
  copyFileSync(`${GOLDEN}/${name}`, "files/changed.h5");
  const file = open("files/changed.h5", "a");
  for (const dataset of datasetsOf(file).filter(({ filters }) => filters.length > 0)) {
    assert.throws(
      () =>
        dataset.write_slice(
          [
            [0, 1],
            [0, 2],
          ],
          [1, 2],
        ),
      REFUSAL,
    );
  }
  file.flush();
  copyFileSync("files/changed.h5", "files/reopened.h5");
  const twin = twinOf(name);
  for (const dataset of datasetsOf(open("files/reopened.h5")))
    assertSame(dataset, twin.get(dataset.path));
});

/** Halves the one chunk of GROUP/stored through `attempt`, and checks the half that stays. */
function shrink(path, group, attempt) {
  copyFileSync(path, `files/${group}.h5`);
  const file = open(`files/${group}.h5`, "a");
  const dataset = file.get(`${group}/stored`);
  const shape = dataset.shape.with(-1, dataset.shape.at(-1) / 2);
  attempt(() => {
    dataset.resize(shape);
    file.flush();
  });
  copyFileSync(`files/${group}.h5`, `files/${group}-reopened.h5`);
  const reopened = open(`files/${group}-reopened.h5`).get(group);
  const kept = shape.map((length) => [0, length]);
  assert.deepEqual(reopened.get("stored").slice(kept), reopened.get("expected").slice(kept));
}

test("shrinking is refused where the dataset has a fill value", () => {
  shrink(`${GOLDEN}/1.0.h5`, "predict-digits", (resize) => assert.throws(resize, REFUSAL));
});

test("shrinking stores the cut chunk unfiltered where the filter is optional", () => {
  shrink("files/optional.h5", "bytes", (resize) => resize());
});

test("shrinking fails where the filter is mandatory", () => {
  shrink(`${GOLDEN}/members/1.1.h5`, "pattern", (resize) =>
    assert.match(causeOfFailure(resize), /cannot write/),
  );
});
