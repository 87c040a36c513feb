// Needs Chromium on PATH. With SCREENSHOTS naming a folder, saves pictures there.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";
import * as sprig from "sprig";
import { build, preview } from "vite";

const root = fileURLToPath(new URL("../playground", import.meta.url));
let server, browser;

before(async () => {
  await build({ root, logLevel: "error" });
  server = await preview({ root, logLevel: "error", preview: { host: "127.0.0.1" } });
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
});

after(async () => {
  await browser?.close();
  await server?.close();
});

const settle = (page) => page.waitForSelector("body[aria-busy=false]");

async function visit(options = {}, address = server.resolvedUrls.local[0]) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
  page.on("pageerror", (error) => assert.fail(error));
  await page.goto(address);
  await settle(page);
  return page;
}

async function show(page, name) {
  await page.getByRole("tab", { name }).click();
  await settle(page);
  return page.locator("#output").innerText();
}

async function openFile(page, bytes) {
  await page.setInputFiles("#file", { name: "a.spv", mimeType: "", buffer: Buffer.from(bytes) });
  await page.waitForFunction(() => !document.querySelector("#file").value);
  await settle(page);
}

async function photograph(page, name) {
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
}

test("each view shows the example", async () => {
  const page = await visit();
  assert.match(await show(page, "Assembly"), /OpCapability Shader/);
  assert.match(await show(page, "Text"), /spirv\.module/);
  assert.match(await show(page, "Interface"), /storage buffer/);
  await photograph(page, "interface");
  assert.match(await show(page, "Optimized"), /^-.*OpFunction/m);
  assert.match(await page.innerText("#summary"), /\d+ → \d+ instructions/);
  await photograph(page, "playground");
  await show(page, "Graph");
  await page.waitForFunction(() => document.querySelector("#graph img").naturalWidth > 100);
  await photograph(page, "graph");
});

test("a kernel runs on the numbers that are typed", async () => {
  const page = await visit({ colorScheme: "dark" });
  await show(page, "Run");
  await page.getByLabel("Numbers", { exact: true }).fill("1 6 27 2");
  await page.locator("#launch button").click();
  await page.getByText("numbers: 0 8 111 1").waitFor();
  await photograph(page, "run");
});

test("an error is marked in place, and a link brings the input back", async () => {
  const page = await visit({ colorScheme: "dark", viewport: { width: 380, height: 720 } });
  await page
    .getByRole("textbox", { name: "Input" })
    .fill("OpCapability Shader\nOpMemoryModel Logical Wröng\n");
  await page.locator(".cm-lintRange-error").waitFor();
  // The mark starts at the character that no word of assembly can hold.
  assert.equal(await page.innerText(".cm-lintRange-error"), "öng");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  await photograph(page, "narrow");
  await page.click("#share");
  await page.waitForURL(/code=/);
  assert.match(await (await visit({}, page.url())).innerText("#input"), /Logical Wröng/);
});

test("a binary opens, and its names stay text", async () => {
  const name = "<img src=x onerror=alert(1)>";
  const page = await visit();
  await openFile(
    page,
    sprig.assemble(`spirv.module Logical GLSL450 {
    spirv.GlobalVariable @"${name}" bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  }`),
  );
  assert.ok((await show(page, "Interface")).includes(name));
  await show(page, "Run");
  assert.equal(await page.innerText("#arguments span"), name);
  assert.equal(await page.locator("img[src=x]").count(), 0);
});

test("only the lines in sight of a large module are laid out", async () => {
  const sums = Array.from(
    { length: 50000 },
    (_, index) => `%${index + 1} = spirv.IAdd %${index}, %0 : i32`,
  );
  const page = await visit();
  await openFile(
    page,
    sprig.assemble(`spirv.module Logical GLSL450 { spirv.func @sum(%0: i32) "None" {
    ${sums.join("\n")}
    spirv.Return } }`),
  );
  assert.match(await page.innerText("#status"), /^Valid, \d{7} bytes/);
  assert.ok((await page.locator(".cm-line").count()) < 1000);
});
