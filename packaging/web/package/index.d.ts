/**
 * Lets h5wasm read datasets with h5press's filters, and makes every HDF5 error throw. A plugin for
 * the same filter id in one of h5wasm's other plugin folders comes first. A second call is harmless.
 *
 * @param h5wasm the default export of "h5wasm" or "h5wasm/node"
 */
export function install(h5wasm: { ready: Promise<unknown> }): Promise<void>;
