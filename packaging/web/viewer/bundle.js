// Builds the static page, with the licences of the npm packages in it.
// Usage, where `npm ci` has run: node bundle.js PLUGIN_FOLDER OUT
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";

import { build } from "esbuild";

const [plugins, out] = process.argv.slice(2);
// @h5web/h5wasm comes with these already bundled in its worker.
const IN_WORKER = ["comlink", "h5wasm", "nanoid"].map((name) => `node_modules/${name}`);

const { metafile } = await build({
  entryPoints: ["frame.jsx"],
  outdir: out,
  bundle: true,
  minify: true,
  metafile: true,
  jsx: "automatic",
  loader: { ".so": "base64" },
  alias: { "h5press-plugins": plugins },
  define: { global: "globalThis" },
  logLevel: "warning",
});
for (const name of ["index.html", "frame.html"]) cpSync(name, `${out}/${name}`);

// What npm's packages leave out, such as the libraries that are compiled into h5wasm-plugins.
cpSync("notices", `${out}/licenses`, { recursive: true });
const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
for (const folder of new Set([...folders, ...IN_WORKER])) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`));
  const notices = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (notices.length === 0 && !existsSync(`notices/${basename(name)}`)) {
    throw new Error(`${name} comes with no licence file. Put its licence in notices/.`);
  }
  for (const file of notices) {
    cpSync(`${folder}/${file}`, `${out}/licenses/${name}@${version}/${file}`);
  }
}
