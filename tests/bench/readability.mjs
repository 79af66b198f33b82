// usage: node readability.mjs FOLDER
// Extracts the article of each page with Readability.js on jsdom, and prints the figures as JSON.
// Starting up and reading the files are not counted.
import { readdirSync, readFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { Readability } from "@mozilla/readability";
import { JSDOM, VirtualConsole } from "jsdom";

const folder = process.argv[2];
const pages = readdirSync(folder).map((name) => readFileSync(`${folder}/${name}`, "utf8"));
const began = performance.now();
const cpuBefore = process.cpuUsage();
let articles = 0;
for (const html of pages) {
  const { window } = new JSDOM(html, { url: "http://127.0.0.1/", virtualConsole: new VirtualConsole() });
  if (new Readability(window.document).parse()?.content) articles++;
  window.close();
}
const cpu = process.cpuUsage(cpuBefore);
const figures = {
  pages_per_s: (pages.length * 1000) / (performance.now() - began),
  cpu_us_per_page: (cpu.user + cpu.system) / pages.length,
  peak_mb: (process.resourceUsage().maxRSS * 1024) / 1e6,
  note: `${articles} of ${pages.length} pages gave text`,
};
process.stdout.write(`${JSON.stringify(figures)}\n`);
