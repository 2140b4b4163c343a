// Reads the last two axes of a dataset, and places each value on a scale from 0 to 1.
// 64-bit integers stay BigInts until their minimum is subtracted, so that close ones stay apart.

const MAX_SIDE = 2048; // of the image; a longer axis is read with a stride
const READABLE_SIZES = new Map([
  [0, [1, 2, 4, 8]], // H5T_INTEGER
  [1, [4, 8]], // H5T_FLOAT
]);
const NETCDF_DEFAULT_FILL = 9.969209968386869e36; // of floats
const FLOAT32_DIGITS = 7;
const LATITUDE_UNITS = /^degrees?_?(north|N)$/; // as CF lists them

/** An attribute's numbers; none if it is absent or holds something else. */
function numbersOf(dataset, name) {
  const attribute = dataset.attrs[name];
  if (!READABLE_SIZES.has(attribute?.metadata.type)) return [];
  const value = attribute.value ?? [];
  return ArrayBuffer.isView(value) ? [...value] : [value].flat();
}

/** The number that the user typed, as a list of at most one. Whole numbers are exact. */
function parseBlank(text) {
  if (text === "") return [];
  if (/^-?\d+$/.test(text)) return [BigInt(text)];
  if (Number.isNaN(Number(text))) throw new Error(`"${text}", the value to blank, is not a number`);
  return [Number(text)];
}

/** The values to leave blank, each in the type of `values` if that can hold it. */
function fillsOf(dataset, values, blank) {
  const fills = [
    ...numbersOf(dataset, "_FillValue"),
    ...numbersOf(dataset, "missing_value"),
    ...parseBlank(blank),
    NETCDF_DEFAULT_FILL,
  ];
  if (typeof values[0] === "bigint") {
    return fills.filter((fill) => Number.isInteger(Number(fill))).map(BigInt);
  }
  return fills.map(Number).map(values instanceof Float32Array ? Math.fround : Number);
}

/** Applies netCDF's scale_factor and add_offset, where the dataset has them. */
function unpacking(dataset) {
  const [scale = 1] = numbersOf(dataset, "scale_factor").map(Number);
  const [offset = 0] = numbersOf(dataset, "add_offset").map(Number);
  const isPacked = scale !== 1 || offset !== 0;
  return { isPacked, unpack: (value) => (isPacked ? Number(value) * scale + offset : value) };
}

function rangeOf(values) {
  let low, high;
  for (const value of values) {
    if (!Number.isFinite(Number(value))) continue;
    if (low === undefined || value < low) low = value;
    if (high === undefined || value > high) high = value;
  }
  return { low, high };
}

function positionOf(value, low, high) {
  if (Number.isNaN(value)) return NaN;
  if (value === Infinity) return 1;
  if (value === -Infinity) return 0;
  if (low === high) return 0.5;
  if (typeof value === "bigint") return Number(value - low) / Number(high - low);
  // Halves, where the range itself is more than a double holds.
  const shrink = Number.isFinite(high - low) ? 1 : 0.5;
  return (value * shrink - low * shrink) / (high * shrink - low * shrink);
}

/** Whether the rows have a coordinate that is a latitude or a map's Y, and that increases. */
function rowsGoNorth(file, dataset) {
  try {
    const [path] = dataset.get_attached_scales(dataset.shape.length - 2);
    if (!path) return false;
    const scale = file.get(path);
    const { units, axis } = scale.attrs;
    if (!LATITUDE_UNITS.test(units?.value) && axis?.value !== "Y") return false;
    const [first, second] = scale.slice([[0, 2]]);
    return first < second;
  } catch {
    return false; // a broken coordinate should not hide the values
  }
}

function turnUpsideDown(positions, width) {
  positions.reverse();
  for (let start = 0; start < positions.length; start += width) {
    positions.subarray(start, start + width).reverse();
  }
}

function check(dataset, indices) {
  if (!dataset?.metadata) throw new Error("it is not a dataset");
  const { type, size, shape } = dataset.metadata;
  if (!READABLE_SIZES.get(type)?.includes(size)) {
    throw new Error("only integers, and floats of 32 or 64 bits, can be drawn");
  }
  if (!shape || shape.includes(0)) throw new Error("it is empty");
  indices.forEach((index, axis) => {
    if (!Number.isInteger(index) || index < 0 || index >= shape[axis]) {
      throw new Error(`axis ${axis} takes a whole number from 0 to ${shape[axis] - 1}`);
    }
  });
}

/** What the page shows of a dataset at `indices` of its leading axes. Throws what is wrong. */
export function readSlice(file, path, indices, blank) {
  const dataset = file.get(path);
  check(dataset, indices);
  const sides = dataset.shape.slice(indices.length);
  const strides = sides.map((side) => Math.ceil(side / MAX_SIDE));
  const ranges = [
    ...indices.map((index) => [index, index + 1]),
    ...sides.map((side, i) => [0, side, strides[i]]),
  ];
  const stored = sides.length ? dataset.slice(ranges) : [dataset.value];

  const fills = fillsOf(dataset, stored, blank);
  const { isPacked, unpack } = unpacking(dataset);
  const values = Array.from(stored, (value) => (fills.includes(value) ? NaN : unpack(value)));
  const { low, high } = rangeOf(values);
  const blanks = values.reduce((count, value) => count + Number.isNaN(value), 0);

  const positions = Float32Array.from(values, (value) => positionOf(value, low, high));
  const width = sides.length ? Math.ceil(sides.at(-1) / strides.at(-1)) : 1;
  const isTurned = sides.length === 2 && rowsGoNorth(file, dataset);
  if (isTurned) turnUpsideDown(positions, width);

  const isShort = isPacked || stored instanceof Float32Array;
  const label = (value) => String(isShort ? Number(value.toPrecision(FLOAT32_DIGITS)) : value);
  const selection = [...indices, ...strides.map((stride) => (stride > 1 ? `::${stride}` : ":"))];
  const units = dataset.attrs.units?.value;
  const notes = [
    blanks > 0 && `${blanks} of ${values.length} values are fills or NaN, and are blank.`,
    isPacked && "scale_factor and add_offset are applied.",
    strides.some((stride) => stride > 1) && "The image and its scale are of a sample of the slice.",
    sides.length === 2 && `Row 0 is at the ${isTurned ? "bottom, so that north is up" : "top"}.`,
  ];
  return {
    positions,
    width,
    caption: selection.length ? `${dataset.path}[${selection.join(", ")}]` : dataset.path,
    low: low === undefined ? "" : label(low),
    high: high === undefined ? "" : label(high),
    units: typeof units === "string" ? units : "",
    notes: notes.filter(Boolean).join(" "),
  };
}
