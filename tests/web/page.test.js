// Drives the example page in headless Chromium, from a server that only hands out files.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import { copyFile, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const EXAMPLE = "node_modules/h5press-wasm/example";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const HOSTILE = "<img src=x onerror=document.title='run'>";
const RAMP = [1, 24];

const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url, "http://localhost");
  const body = await readFile(EXAMPLE + pathname).catch(() => null);
  response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(pathname)] ?? "text/plain" });
  response.end(body);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${server.address().port}`;

const browser = await chromium.launch({
  executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim(),
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
});
after(async () => {
  await browser.close();
  server.close();
});
const page = await browser.newPage({ viewport: { width: 1200, height: 600 } });
page.setDefaultTimeout(60_000);
const requests = [];
const logged = [];
page.on("console", (message) => logged.push(message.text()));
page.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
await page.goto(`${origin}/index.html`);
const frame = page.frameLocator("iframe");

const pick = (name) => page.setInputFiles("input", `files/${name}`);
const choose = (name) => frame.getByRole("treeitem", { name, exact: true }).dispatchEvent("click");

/** Shows a dataset, and gives the ends of its colour scale. */
async function scaleOf(name) {
  await choose(name);
  const figure = frame.getByRole("figure", { name });
  await figure.locator("canvas").waitFor();
  const labels = await figure.locator("[class*=minBound], [class*=maxBound]").allTextContents();
  // The labels have four digits. The toolbar has all of them.
  const ends = await frame
    .locator("[class*=dataRange] abbr")
    .evaluateAll((all) => all.map(({ title }) => Number(title)));
  assert.deepEqual(
    labels.map((label) => Number(label.replace("−", "-"))),
    ends.map((end) => Number(end.toPrecision(4))),
  );
  return ends;
}

/** The picture's colour, as [red, green, blue], at points from its middle, in widths, with y up. */
async function coloursAt(...points) {
  const png = await frame.locator("canvas").screenshot();
  return page.evaluate(
    async ([bytes, points]) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      const { width, height } = image;
      return points.map(([x, y]) => [
        ...context.getImageData((0.5 + x) * width, height / 2 - y * width, 1, 1).data.slice(0, 3),
      ]);
    },
    [[...png], points],
  );
}

async function assertRefused(message) {
  await frame.getByText(message).first().waitFor();
  assert.equal(await frame.locator("canvas").count(), 0);
}

test("the scale's ends are h5py's minimum and maximum, on a slice 4,500 wide", async () => {
  const ranges = JSON.parse(await readFile("files/wide.json"));
  assert.deepEqual(ranges["bitshuffle-lz4"], [3, 114_000]);
  await pick("wide.h5");
  for (const [name, range] of Object.entries(ranges)) {
    assert.deepEqual(await scaleOf(name), range, name);
  }
});

test("the other filters are read", async () => {
  await pick("filters.h5");
  for (const name of ["deflate", "zstd", "quantize", "bitround", "blosc", "bzip2", "lz4", "lzf"]) {
    assert.deepEqual(await scaleOf(name), RAMP, name);
  }
});

test("a damaged chunk or an unknown filter gives a message, also after a picture", async () => {
  await pick("page.h5");
  assert.deepEqual(await scaleOf("inside-nested"), RAMP); // first, while no plugin for it is loaded
  await choose("damaged");
  await assertRefused(/^A chunk is damaged/);
  assert.ok(logged.includes("h5press predict: damaged chunk: the checksum does not match"));
  await choose("foreign");
  await assertRefused(/^Required filter .*is not registered/);
});

test("a virtual dataset is drawn only if its sources are in the file", async () => {
  for (const [name, message] of [
    ["outside", /virtual dataset, and its source ramp is in another file, source\.h5/],
    ["sourceless", /its source nowhere is not in this file/],
    ["outside-nested", /is in another file, source\.h5/],
  ]) {
    await choose(name);
    await assertRefused(message);
  }
  assert.deepEqual(await scaleOf("inside"), RAMP);
});

test("n-bit integers are right or refused", async () => {
  assert.deepEqual(await scaleOf("nbit-unsigned"), RAMP);
  await choose("nbit-signed");
  await assertRefused(/has an n-bit type/);
});

test("packed and missing values are shown as netCDF4-python reads them", async () => {
  const { scalar, ...arrays } = JSON.parse(await readFile("files/conventions.json"));
  await pick("conventions.nc");
  for (const [name, values] of Object.entries(arrays)) {
    const known = values.filter((value) => value !== null);
    assert.deepEqual(await scaleOf(name), [Math.min(...known), Math.max(...known)], name);
  }
  await choose("scalar");
  await frame.getByText(String(scalar), { exact: true }).waitFor();
  await choose("worded");
  await assertRefused(/its scale_factor is not one number/);
});

test("the table has the same values, and every digit of a 64-bit integer", async () => {
  const { era5 } = JSON.parse(await readFile("files/conventions.json"));
  for (const [name, texts] of [
    ["era5", era5.map((value) => String(value ?? NaN))],
    ["nanoseconds", [String(2n ** 60n + 1n)]],
  ]) {
    await scaleOf(name);
    await frame.getByRole("tab", { name: "Matrix" }).click();
    await frame.getByRole("radio", { name: "Exact" }).click();
    for (const text of texts) await frame.getByText(text, { exact: true }).first().waitFor();
    await frame.getByRole("tab", { name: "Heatmap" }).click();
  }
  await choose("era5");
  await frame.getByRole("tab", { name: "Inspect" }).click();
  await frame.getByRole("row", { name: /_FillValue \[?-32767/ }).waitFor();
});

test("outside netCDF, its default fill is a value like any other", async () => {
  await pick("page.h5");
  assert.deepEqual(await scaleOf("saturated"), [1, 65535]);
});

test("names from the file stay text", async () => {
  const assertNoMarkup = async () => assert.equal(await frame.locator("img").count(), 0);
  await choose("outside-named");
  await assertRefused(`another file, ${HOSTILE}`);
  await assertNoMarkup();
  assert.deepEqual(await scaleOf(HOSTILE), RAMP);
  await assertNoMarkup();
  await frame.getByRole("tab", { name: "Inspect" }).click();
  await frame.getByRole("row", { name: `${HOSTILE} "${HOSTILE}"` }).waitFor();
  await assertNoMarkup();
  assert.equal(await page.frames()[1].title(), "H5Web");
});

test("a file that is cut off, netCDF-3 or not HDF5 gives a message", async () => {
  for (const [name, message] of [
    ["cut-earliest.h5", "The file is cut short."],
    ["classic.nc", "This is netCDF-3, not HDF5."],
    ["cut-latest.h5", "The file is cut short."],
    ["text.h5", "This is not an HDF5 or netCDF-4 file."],
    ["cut-user-block.h5", "The file is cut short."],
  ]) {
    await pick(name);
    await assertRefused(message);
    assert.equal(await frame.getByRole("treeitem").count(), 0);
  }
});

test("the same file can be picked twice, and is read afresh", async () => {
  for (const [content, name] of [
    ["whole-user-block.h5", "ramp"],
    ["filters.h5", "deflate"],
  ]) {
    await copyFile(`files/${content}`, "files/twice.h5");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("button")]);
    await chooser.setFiles("files/twice.h5");
    assert.deepEqual(await scaleOf(name), RAMP);
    // A browser reports no change if the input still holds the file.
    assert.equal(await page.inputValue("input"), "");
  }
});

test("the page asked for nothing but its own files", () => {
  const own = ["frame.css", "frame.html", "frame.js", "index.html"];
  const sent = new Set(requests.filter((request) => !/^GET (blob|data):/.test(request)));
  assert.deepEqual(
    [...sent].sort(),
    own.map((name) => `GET ${origin}/${name}`),
  );
});

test("without a server, a map has north up and blank fills, and _Unsigned is heeded", async () => {
  await page.goto(pathToFileURL(`${EXAMPLE}/index.html`).href);
  await pick("ocean.nc");
  assert.deepEqual(await scaleOf("flags"), [100, 218]);
  assert.deepEqual(await scaleOf("sst"), [0, 118]);
  await frame.locator("figure svg text").getByText("160").waitFor(); // an axis: it is being drawn
  await frame.locator("canvas").evaluate(() => new Promise(requestAnimationFrame));
  const cell = (row, column) => [(column - 90) / 180, (row - 45) / 180];
  const [north, south, land] = await coloursAt(cell(87, 27), cell(2, 2), cell(65, 50));
  await page.screenshot({ path: "files/page.png" });
  assert.ok(north[1] > 200 && north[2] < 80, `the last row, at the top, is not yellow: ${north}`);
  assert.ok(south[1] < 50, `the first row, at the bottom, is not purple: ${south}`);
  assert.deepEqual(land, [255, 255, 255]);
});
