// What a dataset's stored numbers stand for, by the attributes that netCDF4-python heeds.
// Missing values become NaN, which H5Web leaves blank.
import { hasFloatType } from "@h5web/app";

const PACKING = ["scale_factor", "add_offset"];
const MISSING = ["_FillValue", "missing_value", "valid_range", "valid_min", "valid_max"];
const ARRAYS = {
  float: { 32: Float32Array, 64: Float64Array },
  signed: { 8: Int8Array, 16: Int16Array, 32: Int32Array, 64: BigInt64Array },
  unsigned: { 8: Uint8Array, 16: Uint16Array, 32: Uint32Array, 64: BigUint64Array },
};
// What netCDF writes where there is no value, by the type's bits. Any byte may be a value.
const DEFAULT_FILLS = {
  float: { 32: 15 * 2 ** 119, 64: 15 * 2 ** 119 },
  signed: { 16: 1 - 2 ** 15, 32: 1 - 2 ** 31, 64: 2 - 2 ** 63 },
  unsigned: { 16: 2 ** 16 - 1, 32: 2 ** 32 - 1, 64: 2 ** 64 - 2 },
};

const packingOf = (entity) => entity.attributes.filter(({ name }) => PACKING.includes(name));
const numbersIn = (attribute) => [attribute].flat().filter((item) => typeof item === "number");
const kindOf = (dataset) =>
  hasFloatType(dataset) ? "float" : dataset.type.signed ? "signed" : "unsigned";

export const isPacked = (entity) => packingOf(entity).length > 0;
export const isHeeded = ({ name }) => [...PACKING, ...MISSING, "_Unsigned"].includes(name);

/** Whether the dataset's type has this number. */
function holds(dataset, number) {
  const { size, signed } = dataset.type;
  if (hasFloatType(dataset)) return size > 32 || Math.fround(number) === number;
  const lowest = signed ? -(2 ** (size - 1)) : 0;
  return Number.isInteger(number) && lowest <= number && number < lowest + 2 ** size;
}

/** Gives the test for a missing value. The attributes are in stored units. */
function missingTest(dataset, attributes, { isNetcdf, isMadeUnsigned }) {
  const { size } = dataset.type;
  const asValue = (number) => {
    if (hasFloatType(dataset) && size === 32) return Math.fround(number);
    return isMadeUnsigned && number < 0 && holds(dataset, number) ? number + 2 ** size : number;
  };
  const defaultFill = isNetcdf && !isMadeUnsigned ? DEFAULT_FILLS[kindOf(dataset)][size] : [];
  const { _FillValue = defaultFill, missing_value, valid_range, valid_min, valid_max } = attributes;
  const markers = [_FillValue, missing_value].flatMap(numbersIn).map(asValue);

  // A limit that the type does not have is in other units.
  const limitsIn = (attribute) =>
    numbersIn(attribute).filter((number) => holds(dataset, number)).map(asValue);
  const range = limitsIn(valid_range);
  const [low = -Infinity, high = Infinity] =
    range.length === 2 ? range : [limitsIn(valid_min)[0], limitsIn(valid_max)[0]];
  return (number) => number < low || number > high || markers.includes(number);
}

/** Gives the function that unpacks a number, in the precision that NumPy would use. */
function unpacker(dataset, attributes) {
  const [scale, offset] = PACKING.map((name) => {
    const numbers = numbersIn(attributes[name]);
    if (name in attributes && numbers.length !== 1) {
      throw new Error(`${dataset.path} cannot be unpacked, as its ${name} is not one number.`);
    }
    return numbers[0];
  });
  const fitsFloat32 = (item) => item.type.size <= (hasFloatType(item) ? 32 : 16);
  const isFloat32 = [dataset, ...packingOf(dataset)].every(fitsFloat32);
  const round = isFloat32 && packingOf(dataset).some(hasFloatType) ? Math.fround : Number;
  return (number) => round(round(number * (scale ?? 1)) + (offset ?? 0));
}

/** Gives the values to show, for a typed array of stored numbers. */
function decodeArray(stored, dataset, attributes, isNetcdf) {
  // netCDF's classic model stores an unsigned integer as a signed one, marked _Unsigned.
  const isMarked = String(attributes._Unsigned).toLowerCase() === "true";
  const isMadeUnsigned = isMarked && kindOf(dataset) === "signed";
  const values = isMadeUnsigned ? new ARRAYS.unsigned[dataset.type.size](stored.buffer) : stored;
  const isMissing = missingTest(dataset, attributes, { isNetcdf, isMadeUnsigned });
  if (!isPacked(dataset) && !values.some((value) => isMissing(Number(value)))) return values;

  const unpack = isPacked(dataset) ? unpacker(dataset, attributes) : Number;
  const shown = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) {
    const number = Number(values[i]);
    shown[i] = isMissing(number) ? NaN : unpack(number);
  }
  // Blanks are not worth the last digits of a 64-bit integer.
  const areIntegers = !isPacked(dataset) && !hasFloatType(dataset);
  const isTooLong = (number) => Math.abs(number) > Number.MAX_SAFE_INTEGER;
  return areIntegers && shown.some(isTooLong) ? values : shown;
}

/** `stored` is what h5wasm read of a numeric dataset, and `attributes` has the heeded values. */
export function decode(stored, dataset, attributes, isNetcdf) {
  if (ArrayBuffer.isView(stored)) return decodeArray(stored, dataset, attributes, isNetcdf);
  const array = ARRAYS[kindOf(dataset)][dataset.type.size].of(stored);
  return decodeArray(array, dataset, attributes, isNetcdf)[0];
}
