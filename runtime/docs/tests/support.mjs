// Builds projects with the binary in RABBET, serves their docs, and reads them in the browser in CHROMIUM.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { RABBET, CHROMIUM, SCREENSHOTS } = process.env;
const scratch = mkdtempSync(join(tmpdir(), "rabbet-docs-"));
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

export const rabbet = (cwd, command) => spawnSync(RABBET, command.split(" "), { cwd, encoding: "utf8", maxBuffer: 1e8 });

export function write(cwd, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
}

/** The starter project with these files added, after these commands and `docs generate`. */
export function project(name, files, commands) {
  const cwd = join(scratch, name);
  execFileSync(RABBET, ["init", name], { cwd: scratch });
  write(cwd, files);
  for (const command of [...commands, "docs generate"]) rabbet(cwd, command);
  return cwd;
}

export async function serve(t, cwd) {
  const server = spawn(RABBET, ["docs", "serve", "--quiet", "--no-browser", "--port", "0"], { cwd });
  t.after(() => server.kill());
  const [announced] = await once(server.stdout, "data");
  return String(announced).match(/http:\S+/)[0];
}

/** Runs the steps, and fails if the page meets an error or asks for anything but itself. */
export async function visit(url, steps, width = 1280) {
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url() === url.split("#")[0] || faults.push(request.url()));
  await page.goto(url);
  await steps(page);
  await page.close();
  assert.deepEqual(faults, []);
}

export const texts = (page, selector) => page.locator(selector).allTextContents();
export const heading = (page, name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();

export const fileOf = (cwd, address = "") => pathToFileURL(join(cwd, "target/index.html")).href + address;
export const drawn = (page) => page.locator(".node").evaluateAll((nodes) => nodes.map((node) => node.dataset.id).sort());
export const node = (page, id) => page.locator(`.node[data-id="${id}"]`);
/** Once the browser has drawn what came before. */
export const settled = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
export const go = (page, address) => page.evaluate((hash) => (location.hash = hash), address).then(() => settled(page));
/** Only if SCREENSHOTS names a folder. */
export const photograph = (page, name) => SCREENSHOTS && page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });

export const encloses = (outer, inner) =>
  inner.x >= outer.x && inner.y >= outer.y && inner.x + inner.width <= outer.x + outer.width + 1 && inner.y + inner.height <= outer.y + outer.height + 1;
