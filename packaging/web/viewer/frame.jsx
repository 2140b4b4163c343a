// Shows in H5Web the one file that index.html sends.
import "@h5web/app/styles.css";

import { App, DataProvider } from "@h5web/app";
import { H5WasmLocalFileProvider } from "@h5web/h5wasm";
import { useMemo } from "react";
import { createRoot } from "react-dom/client";

import { getPlugin } from "./plugins.js";
import { CheckedReader } from "./reader.js";

function Viewer({ file }) {
  // H5Web exports its reader for h5wasm only as a property of the element that this returns.
  const { api } = H5WasmLocalFileProvider({ file, getPlugin }).props;
  const reader = useMemo(() => new CheckedReader(api, file), [api, file]);
  return (
    <DataProvider api={reader}>
      <App />
    </DataProvider>
  );
}

const root = createRoot(document.getElementById("root"));
window.onmessage = ({ source, data }) => {
  if (source === window.parent && data instanceof File) root.render(<Viewer file={data} />);
};
