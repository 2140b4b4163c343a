// Checks a file before HDF5 sees it. H5Web opens every file as one that may still be growing, and
// HDF5 then reads zeros past the end of a file in the newest format, where it would otherwise fail.

export const CUT_SHORT = "The file is cut short.";

const HDF5_SIGNATURE = "\x89HDF\r\n\x1a\n";
const NETCDF_3_SIGNATURE = "CDF";
const SMALLEST_USER_BLOCK = 512;
// The superblock of versions 2 and 3. Its addresses are the base, an extension's, and the end.
const [VERSION_AT, ADDRESS_SIZE_AT, ADDRESSES_AT, BYTES_NEEDED] = [8, 9, 12, 108];
const FIRST_UNCHECKED_VERSION = 3;

const read = async (file, at) => new Uint8Array(await file.slice(at, at + BYTES_NEEDED).arrayBuffer());
const startsWith = (bytes, text) => String.fromCharCode(...bytes).startsWith(text);

/** The bytes from the start of the superblock to the end of the file, as it was written. */
function statedLength(superblock) {
  const size = superblock[ADDRESS_SIZE_AT];
  const address = (place) =>
    superblock
      .subarray(ADDRESSES_AT + place * size, ADDRESSES_AT + (place + 1) * size)
      .reduceRight((sum, byte) => 256 * sum + byte, 0);
  return address(2) - address(0);
}

export async function checkFile(file) {
  if (startsWith(await read(file, 0), NETCDF_3_SIGNATURE)) {
    throw new Error("This is netCDF-3, not HDF5. h5press repack makes it netCDF-4.");
  }
  for (let at = 0; at < file.size; at = Math.max(2 * at, SMALLEST_USER_BLOCK)) {
    const bytes = await read(file, at);
    if (!startsWith(bytes, HDF5_SIGNATURE)) continue;
    if (bytes[VERSION_AT] >= FIRST_UNCHECKED_VERSION && file.size < at + statedLength(bytes)) {
      throw new Error(CUT_SHORT);
    }
    return;
  }
  throw new Error("This is not an HDF5 or netCDF-4 file.");
}
