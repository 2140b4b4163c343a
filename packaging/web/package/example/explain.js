// h5wasm throws HDF5's whole error stack as one text. This picks the cause from it.

// The first that matches is taken.
const CAUSES = [
  [
    /filter returned failure/,
    () => "a chunk is damaged, or needs a newer plugin. The browser's console has details",
  ],
  [/file signature not found/, () => "it is not an HDF5 or netCDF-4 file"],
  [/truncated file/, () => "the file is cut short"],
  [
    /required filter (.*?) ?is not registered/,
    (name) => `this page has no plugin for its filter ${name}`,
  ],
];
// The search for plugins, in H5PL*(), leaves an entry for each absent folder even when it succeeds.
const ENTRY = /^ *#\d+: .* in (?!H5PL)\w+\(\): (.*)$/gm;

/** Why something failed, as a phrase. */
export function explain(error) {
  const message = String(error?.message ?? error);
  for (const [pattern, phrase] of CAUSES) {
    const match = message.match(pattern);
    if (match) return phrase(match[1]);
  }
  const innermost = [...message.matchAll(ENTRY)].at(-1);
  return innermost ? `HDF5 reports "${innermost[1]}"` : message;
}
