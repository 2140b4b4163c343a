// The controls and the picture. HDF5 runs in worker.js, in a new worker for each file, so a slow or
// broken file cannot stall the page or harm the next one. Text from a file is never taken as HTML.
import { paint } from "./colours.js";

const MAX_ASPECT = 8; // a thinner slice is stretched, so that it can be seen
const element = (id) => document.getElementById(id);

let worker;
let datasets = [];
let busy = false; // the worker has a request
let outdated = false; // the controls have changed since it was sent

function report({ status = "", error = "" }) {
  element("status").textContent = status;
  element("error").textContent = error;
  element("figure").hidden = true;
}

function openFile() {
  const [file] = element("file").files;
  worker?.terminate();
  listDatasets([]);
  report({ status: file ? `Opening ${file.name}…` : "Choose a file." });
  if (!file) return;
  worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => receive(data);
  worker.onerror = () =>
    report({ error: "Cannot load h5wasm. Its folder must be beside h5press-wasm's." });
  busy = true;
  outdated = false;
  worker.postMessage({ file });
}

function receive(answer) {
  busy = false;
  if (answer.datasets) {
    listDatasets(answer.datasets);
    report({ status: datasets.length ? "Choose a dataset." : "The file has no datasets." });
  } else if (outdated && datasets.length) {
    requestSlice();
  } else if (answer.error) {
    report(answer);
  } else {
    show(answer.slice);
  }
}

function listDatasets(found) {
  datasets = found;
  const select = element("dataset");
  select.replaceChildren();
  for (const { path, shape } of datasets) {
    select.add(new Option(shape?.length ? `${path} (${shape.join(" × ")})` : path, path));
  }
  select.selectedIndex = -1;
  select.disabled = datasets.length === 0;
  element("axes").replaceChildren();
}

function axisControl(length, axis) {
  const input = document.createElement("input");
  Object.assign(input, {
    type: "number",
    min: 0,
    max: length - 1,
    value: 0,
    oninput: requestSlice,
  });
  const label = document.createElement("label");
  label.append(`Axis ${axis} (0 to ${length - 1}) `, input);
  return label;
}

function chooseDataset() {
  const { shape } = datasets[element("dataset").selectedIndex];
  element("axes").replaceChildren(...(shape ?? []).slice(0, -2).map(axisControl));
  report({ status: "Reading…" });
  requestSlice();
}

function requestSlice() {
  const chosen = datasets[element("dataset").selectedIndex];
  outdated = busy;
  if (busy || !chosen) return;
  busy = true;
  element("status").textContent = "Reading…";
  worker.postMessage({
    path: chosen.path,
    indices: [...element("axes").querySelectorAll("input")].map((input) => input.valueAsNumber),
    blank: element("blank").value.trim(),
  });
}

function show({ positions, width, ...texts }) {
  report({});
  for (const id of ["caption", "low", "high", "units", "notes"]) {
    element(id).textContent = texts[id];
  }
  const aspect = width / (positions.length / width);
  element("image").style.setProperty(
    "--aspect",
    Math.min(Math.max(aspect, 1 / MAX_ASPECT), MAX_ASPECT),
  );
  paint(element("image"), positions, width);
  element("scale").hidden = texts.low === "";
  element("figure").hidden = false;
}

const steps = element("colours").width;
paint(
  element("colours"),
  Float32Array.from({ length: steps }, (_, i) => i / (steps - 1)),
  steps,
);
element("file").onchange = openFile;
element("dataset").onchange = chooseDataset;
element("blank").onchange = requestSlice;
element("file").disabled = false;
openFile(); // a browser may have kept the choice over a reload
