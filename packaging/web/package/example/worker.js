// Holds one file open, and answers each message from page.js with one of its own. WORKERFS reads
// only the bytes that HDF5 asks for, so the file may be larger than memory.
import h5wasm from "../../h5wasm/dist/esm/hdf5_hl.js";
import { install } from "../browser.js";
import { explain } from "./explain.js";
import { readSlice } from "./slice.js";

const FOLDER = "/chosen";
const NAME = "file";
const NETCDF_3_SIGNATURE = "CDF";

let opened;

/** The entries of the list for one path. One that cannot be opened says why when it is chosen. */
function listed(path) {
  try {
    const object = opened.get(path);
    return object instanceof h5wasm.Dataset ? [{ path, shape: object.shape }] : [];
  } catch {
    return [{ path, shape: null }];
  }
}

async function open(file) {
  if ((await file.slice(0, NETCDF_3_SIGNATURE.length).text()) === NETCDF_3_SIGNATURE) {
    throw new Error("it is netCDF-3, not HDF5. h5press repack makes it netCDF-4");
  }
  await install(h5wasm);
  const { FS } = await h5wasm.ready;
  FS.mkdir(FOLDER);
  FS.mount(FS.filesystems.WORKERFS, { blobs: [{ name: NAME, data: file }] }, FOLDER);
  opened = new h5wasm.File(`${FOLDER}/${NAME}`, "r");
  return { datasets: opened.paths().flatMap(listed) };
}

function slice({ path, indices, blank }) {
  return { slice: readSlice(opened, path, indices, blank) };
}

self.onmessage = async ({ data: request }) => {
  try {
    self.postMessage(request.file ? await open(request.file) : slice(request));
  } catch (error) {
    const failed = request.file ? `open ${request.file.name}` : `show ${request.path}`;
    self.postMessage({ error: `Cannot ${failed}: ${explain(error)}.` });
  }
};
