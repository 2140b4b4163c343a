// Drives the example page in headless Chromium, from a server that only hands out files.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const HOSTILE = "<img src=x onerror=document.title='run'>";
const [LOWEST, MIDDLE, HIGHEST, BLANK] = [
  "68,1,84,255",
  "33,145,140,255",
  "253,231,37,255",
  "0,0,0,0",
];

let withheld = null; // a pattern of the paths that the server claims not to have
const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url, "http://localhost");
  const body = withheld?.test(pathname)
    ? null
    : await readFile(`node_modules${pathname}`).catch(() => null);
  response.writeHead(body ? 200 : 404, {
    "content-type": TYPES[extname(pathname)] ?? "application/octet-stream",
  });
  response.end(body);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${server.address().port}`;

const browser = await chromium.launch({
  executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => {
  await browser.close();
  server.close();
});
const page = await browser.newPage();
page.setDefaultTimeout(60_000);
const faults = [];
const logged = [];
page.on("console", (message) => logged.push(message.text()));
page.on("pageerror", (error) => faults.push(error.message));
page.on("request", (request) => {
  if (request.method() !== "GET" || !request.url().startsWith(origin)) faults.push(request.url());
});
await page.goto(`${origin}/h5press-wasm/example/index.html`);

const text = (id) => page.textContent(`#${id}`);
const range = async () => [await text("low"), await text("high")];
const settled = () =>
  page.waitForFunction(() => !document.getElementById("status").textContent.endsWith("…"));

async function pick(path) {
  await page.setInputFiles("#file", path);
  await settled();
}

async function choose(path) {
  await page.selectOption("#dataset", { value: path });
  await settled();
}

async function type(locator, value) {
  await locator.fill(value);
  await locator.blur();
  await settled();
}

/** The image's rows, with each pixel as "red,green,blue,alpha". */
function pixels() {
  return page.$eval("#image", (canvas) =>
    Array.from({ length: canvas.height }, (_, y) => {
      const row = canvas.getContext("2d").getImageData(0, y, canvas.width, 1).data;
      return Array.from({ length: canvas.width }, (_, x) => row.slice(4 * x, 4 * x + 4).join());
    }),
  );
}

async function assertRefused(message) {
  assert.match(await text("error"), message);
  assert.ok(await page.isHidden("#figure"));
}

test("a slice is drawn, with fills and NaN blank and infinities at the ends", async () => {
  await pick("files/page.h5");
  await choose("group/cube");
  assert.ok(await page.isVisible("#image"));
  assert.equal(await text("caption"), "/group/cube[0, 0, :, :]");
  assert.deepEqual(await range(), ["0", "23"]);
  const image = await pixels();
  assert.deepEqual([image.length, image[0].length], [4, 6]);
  assert.deepEqual([image[0][0], image[3][5]], [LOWEST, HIGHEST]);
  assert.deepEqual(image[1].slice(0, 4), [BLANK, BLANK, HIGHEST, LOWEST]);
  assert.match(await text("notes"), /^2 of 24 values/);
});

test("the leading axes choose the slice", async () => {
  const axes = page.locator("#axes input");
  await axes.nth(0).fill("1");
  await type(axes.nth(1), "2");
  assert.deepEqual(await range(), ["500", "523"]);
  await type(axes.nth(1), "3");
  await assertRefused(/axis 1 takes a whole number from 0 to 2/);
});

test("64-bit integers stay exact, and another value can be blanked", async () => {
  await choose("big");
  assert.deepEqual(await range(), ["9223372036854775808", "9223372036854775812"]);
  assert.deepEqual((await pixels())[0].slice(0, 3), [LOWEST, BLANK, MIDDLE]);
  await type(page.locator("#blank"), "9223372036854775812");
  assert.equal(await text("high"), "9223372036854775811");
  await type(page.locator("#blank"), "many");
  await assertRefused(/"many", the value to blank, is not a number/);
  await type(page.locator("#blank"), "");
});

test("a long axis is sampled, and says so", async () => {
  await choose("long");
  assert.equal(await text("caption"), "/long[::3]");
  assert.deepEqual(await range(), ["0", "4998"]);
  assert.equal((await pixels())[0].length, 1667);
  assert.match(await text("notes"), /sample/);
});

test("a scalar is drawn, and NaN alone has no scale", async () => {
  await choose("scalar");
  assert.deepEqual([await range(), await pixels()], [["2.5", "2.5"], [[MIDDLE]]]);
  await choose("nothing but NaN");
  assert.deepEqual(await pixels(), [[BLANK, BLANK]]);
  assert.ok(await page.isHidden("#scale"));
});

test("a bad dataset says what is wrong", async () => {
  for (const [path, message] of [
    ["damaged", /^Cannot show damaged: a chunk is damaged/],
    ["foreign", /no plugin for its filter/],
    ["text", /only integers, and floats/],
    ["empty", /it is empty/],
  ]) {
    await choose(path);
    await assertRefused(message);
  }
  assert.ok(logged.includes("h5press predict: damaged chunk: the checksum does not match"));
});

test("names from the file stay text", async () => {
  await choose(HOSTILE);
  assert.deepEqual([await text("caption"), await text("units")], [`/${HOSTILE}[:, :]`, HOSTILE]);
  assert.equal(await text("error"), "");
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.title(), "h5press viewer");
});

test("a bad file says what is wrong", async () => {
  for (const [name, message] of [
    ["<b>text.h5", /^Cannot open <b>text\.h5: it is not an HDF5 or netCDF-4 file\.$/],
    ["cut.h5", /the file is cut short/],
    ["classic.nc", /it is netCDF-3/],
  ]) {
    await pick(`files/${name}`);
    await assertRefused(message);
    assert.ok(await page.isDisabled("#dataset"));
  }
  await pick("files/bare.h5");
  assert.equal(await text("status"), "The file has no datasets.");
});

test("a packed netCDF variable is shown in its units", async () => {
  await pick("files/packed.nc");
  await choose("t");
  assert.deepEqual([...(await range()), await text("units")], ["271", "280", "K"]);
  assert.equal((await pixels())[0][3], BLANK);
});

test("a map is drawn with north up", async () => {
  await pick("files/maps.nc");
  for (const [name, firstRow, lastRow] of [
    ["northward", 3, 0],
    ["projected", 3, 0],
    ["southward", 0, 3],
    ["depth", 0, 3],
  ]) {
    await choose(`by_${name}`);
    const image = await pixels();
    assert.deepEqual([image[firstRow][0], image[lastRow][5]], [LOWEST, HIGHEST], name);
    assert.match(await text("notes"), firstRow ? /at the bottom/ : /at the top/);
  }
});

test("a golden file is drawn", async () => {
  await pick(`${process.env.H5PRESS_GOLDEN}/1.0.h5`);
  await choose("predict-divided/expected");
  const expected = await pixels();
  await choose("predict-divided/stored");
  assert.deepEqual(await pixels(), expected);
  await page.screenshot({ path: "files/page.png" });
});

test("a missing part of the installation is named", async () => {
  withheld = /libh5press_predict\.so$/;
  await pick("files/page.h5");
  await assertRefused(/cannot fetch .*libh5press_predict\.so: status 404/);
  withheld = /^\/h5wasm\//;
  await pick("files/bare.h5");
  await assertRefused(/Cannot load h5wasm/);
});

test("the page threw nothing, and sent nothing anywhere", () => {
  assert.deepEqual(faults, []);
});
