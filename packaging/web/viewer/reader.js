// Stands between H5Web and its reader for h5wasm. It adds our plugins, decodes the stored numbers,
// refuses what would be drawn with wrong values, and words the errors. loadPlugin() and
// processFilters() are private to that reader, which is one reason why its version is pinned.
import { DataProviderApi, hasNumericType, isDataset } from "@h5web/app";

import { checkFile, CUT_SHORT } from "./file.js";
import { unlistedPlugins } from "./plugins.js";
import { decode, isHeeded, isPacked } from "./values.js";

const THIS_FILE = ".";
const NBIT = 5;
const NETCDF_MARK = "_NCProperties";

// What HDF5's error stack says, and what that means.
const CAUSES = [
  [/filter returned failure/, "A chunk is damaged, or needs a newer plugin."],
  [/truncated file/, CUT_SHORT],
];

/** H5Web shows the message, and unfolds the cause. */
function explain(error) {
  const cause = error.cause ?? error;
  const [, message] = CAUSES.find(([pattern]) => pattern.test(cause.message)) ?? [];
  throw message ? new Error(message, { cause }) : error;
}

/** h5wasm returns the stored bits as they are, which is right only for a plain unsigned number. */
function checkPrecision({ path, type, filters }) {
  const nbit = filters?.find(({ id }) => id === NBIT);
  if (!nbit) return;
  const [, isFullWidth, , , , , , offset] = nbit.cd_values;
  if (!isFullWidth && (type.signed !== false || offset !== 0)) {
    throw new Error(`${path} has an n-bit type, which h5wasm would misread.`);
  }
}

export class CheckedReader extends DataProviderApi {
  #reader;
  #ready;
  #isNetcdf; // known before any value is asked for, as H5Web starts at the root

  constructor(reader, file) {
    super(reader.filepath);
    this.#reader = reader;
    this.#ready = this.#prepare(file);
    for (const method of ["getExportURL", "getSearchablePaths"]) {
      this[method] = reader[method].bind(reader);
    }
  }

  async #prepare(file) {
    await checkFile(file);
    await Promise.all(unlistedPlugins.map((name) => this.#reader.loadPlugin(name)));
  }

  async getEntity(path) {
    await this.#ready;
    const entity = await this.#reader.getEntity(path).catch(explain);
    if (path === "/") this.#isNetcdf = entity.attributes.some(({ name }) => name === NETCDF_MARK);
    return entity;
  }

  async getValue(request) {
    const { dataset } = request;
    await this.#checkSources(dataset, new Set());
    const stored = await this.#reader.getValue(request).catch(explain);
    if (stored === null || !hasNumericType(dataset)) return stored;
    const heeded = { ...dataset, attributes: dataset.attributes.filter(isHeeded) };
    return decode(stored, dataset, await this.#reader.getAttrValues(heeded), this.#isNetcdf);
  }

  /** H5Web would blank an unpacked value that equals the fill. A boxed number it only prints. */
  async getAttrValues(entity) {
    const values = await this.#reader.getAttrValues(entity);
    if (!isPacked(entity) || !("_FillValue" in values)) return values;
    const fill = values._FillValue;
    return { ...values, _FillValue: Array.isArray(fill) ? fill.map(Object) : Object(fill) };
  }

  /** HDF5 gives fill values, and no error, for a virtual dataset's source that it cannot find. */
  async #checkSources(dataset, seen) {
    checkPrecision(dataset);
    for (const { file, path } of dataset.virtualSources ?? []) {
      const missing = (where) =>
        new Error(`${dataset.path} is a virtual dataset, and its source ${path} is ${where}.`);
      if (file !== THIS_FILE) throw missing(`in another file, ${file}, which this page cannot open`);
      if (seen.has(path)) continue;
      seen.add(path);
      const source = await this.#reader.getEntity(path).catch(() => null);
      if (!source || !isDataset(source)) throw missing("not in this file");
      await this.#checkSources(source, seen);
      await this.#reader.processFilters(source); // H5Web itself looks only one level down
    }
  }
}
