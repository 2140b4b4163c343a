// The plugins are in the bundle, in base64, so that the page also works from a file: address.
import bitround from "h5press-plugins/libh5press_bitround.so";
import deflate from "h5press-plugins/libh5press_deflate.so";
import passthrough from "h5press-plugins/libh5press_passthrough.so";
import predict from "h5press-plugins/libh5press_predict.so";
import quantize from "h5press-plugins/libh5press_quantize.so";
import zstd from "h5press-plugins/libh5press_zstd.so";
import blosc from "h5wasm-plugins/plugins/libH5Zblosc.so";
import blosc2 from "h5wasm-plugins/plugins/libH5Zblosc2.so";
import bshuf from "h5wasm-plugins/plugins/libH5Zbshuf.so";
import bz2 from "h5wasm-plugins/plugins/libH5Zbz2.so";
import jpeg from "h5wasm-plugins/plugins/libH5Zjpeg.so";
import lz4 from "h5wasm-plugins/plugins/libH5Zlz4.so";
import lzf from "h5wasm-plugins/plugins/libH5Zlzf.so";
import zfp from "h5wasm-plugins/plugins/libH5Zzfp.so";

// H5Web asks for the others by these names, when it meets their ids.
const UNLISTED = { bitround, deflate, passthrough, predict, quantize };
const PLUGINS = { ...UNLISTED, blosc, blosc2, bshuf, bz2, jpeg, lz4, lzf, zfp, zstd };

/** The names of the plugins whose ids H5Web does not know. */
export const unlistedPlugins = Object.keys(UNLISTED);

export async function getPlugin(name) {
  return Uint8Array.from(atob(PLUGINS[name]), (byte) => byte.charCodeAt(0)).buffer;
}
