// The table of URLs. Only one page of it is in the document, so its size does not slow it.

/** @typedef {{title: string, key: keyof Row, descendsFirst?: boolean}} Column */

const PAGE_SIZE = 50;

/** @type {Column[]} */
const COLUMNS = [
  { title: "URL", key: "url" },
  { title: "Status", key: "outcome", descendsFirst: true },
  { title: "Type", key: "type" },
  { title: "Size", key: "bytes", descendsFirst: true },
  { title: "Time", key: "ms", descendsFirst: true },
  { title: "Depth", key: "depth" },
];

const filters = {
  search: /** @type {HTMLInputElement} */ (byId("search")),
  status: /** @type {HTMLSelectElement} */ (byId("status-filter")),
  type: /** @type {HTMLSelectElement} */ (byId("type-filter")),
  finding: /** @type {HTMLSelectElement} */ (byId("finding-filter")),
};

const sorted = rows.map((row) => ({ row, text: `${row.url} ${row.title}`.toLowerCase() }));
let matching = sorted;
let firstShown = 0;

/** @param {Row} row */
function tableRow(row) {
  const badges = findingsOf(row).map(({ severity, title }) => element("span", `badge ${severity}`, title));
  return element("tr", "",
    element("td", "", link(row.url), row.title && element("p", "quiet foreign", row.title),
      badges.length > 0 && element("p", "actions", ...badges)),
    element("td", "", element("span", `badge ${toneOf(row.outcome)}`, row.outcome)),
    ...[row.type, size(row.bytes), duration(row.ms), number(row.depth)].map((text) => element("td", "", text)));
}

/** @param {number} first */
function showPage(first) {
  firstShown = first;
  const lines = matching.slice(first, first + PAGE_SIZE).map(({ row }) => tableRow(row));
  const last = first + lines.length;
  const range = last ? `${number(first + 1)}–${number(last)} of ${number(matching.length)}` : "0 URLs";
  const left = report.urls - rows.length;
  if (!last) lines.push(element("tr", "", fill(element("td", ""), { colspan: COLUMNS.length }, ["No URL matches."])));
  byId("rows").replaceChildren(...lines);
  byId("range").textContent = left ? `${range}. Another ${number(left)} are not in this report.` : range;
  // A button that is really disabled would lose the keyboard's focus.
  byId("previous").setAttribute("aria-disabled", String(first === 0));
  byId("next").setAttribute("aria-disabled", String(last === matching.length));
}

/** @param {number} step */
function turnPage(step) {
  const first = firstShown + step * PAGE_SIZE;
  if (first < 0 || first >= matching.length) return;
  showPage(first);
  byId("urls").scrollIntoView();
}

function applyFilters() {
  const words = filters.search.value.toLowerCase().split(/\s+/);
  const status = filters.status.value;
  const type = filters.type.value;
  const findings = Number(filters.finding.value);
  matching = sorted.filter(({ row, text }) => (!status || row.outcome === status) &&
    (!type || row.type === type) && (!findings || row.findings & findings) &&
    words.every((word) => text.includes(word)));
  showPage(0);
}

/**
 * @param {Column} column
 * @param {HTMLElement} heading
 */
function sortBy({ key, descendsFirst }, heading) {
  const before = heading.getAttribute("aria-sort");
  const descends = before ? before === "ascending" : descendsFirst;
  for (const other of byId("headings").children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
  const sign = descends ? -1 : 1;
  sorted.sort(({ row: a }, { row: b }) => (a[key] < b[key] ? -sign : a[key] > b[key] ? sign : 0));
  applyFilters();
}

/** @param {Record<string, string>} wanted Values for some of the filters; the rest are cleared. */
function showInTable(wanted) {
  for (const [name, control] of Object.entries(filters)) control.value = wanted[name] ?? "";
  applyFilters();
  byId("urls").scrollIntoView();
  (wanted.search ? filters.search : filters.finding).focus({ preventScroll: true });
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 */
function offer(select, values) {
  for (const value of [...new Set(values)].sort()) if (value) select.add(new Option(value, value));
}

function showTable() {
  for (const column of COLUMNS) {
    const heading = fill(element("th", ""), { scope: "col" }, []);
    heading.append(button(column.title, () => sortBy(column, heading)));
    byId("headings").append(heading);
  }
  offer(filters.status, rows.map((row) => row.outcome));
  offer(filters.type, rows.map((row) => row.type));
  const present = rows.reduce((bits, row) => bits | row.findings, 0);
  if (present) filters.finding.add(new Option("With any finding", "-1"));
  report.findings.forEach(({ title }, bit) => {
    if (present & (1 << bit)) filters.finding.add(new Option(title, String(1 << bit)));
  });
  for (const control of Object.values(filters)) control.addEventListener("input", applyFilters);
  byId("previous").addEventListener("click", () => turnPage(-1));
  byId("next").addEventListener("click", () => turnPage(1));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === filters.search || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    filters.search.focus();
  });
  applyFilters();
}
