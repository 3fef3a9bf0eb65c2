// Wiring: the header, the tabs, the toolbar, and the table with its panel.

const search = byId("search");
const filter = byId("filter");
const siteFilter = byId("site");
let order = rows;
/** While the user chooses a second row or column: what to do with it. */
let picking = null;

const grid = new Grid({
  open: openPanel,
  move: drawPanel,
  edit() {
    if (!grid.row.key || grid.column.own) return;
    openPanel();
    drawPanel(true);
  },
  sort() {
    order = grid.sort ? sorted(grid.sort.column, grid.sort.direction) : rows;
    refresh();
  },
  pick(row, column) {
    if (!picking) return false;
    if (picking(row, column)) pick(null);
    return true;
  },
});

function openPanel() {
  panel.hidden = false;
  grid.resize();
  grid.moveTo(grid.cursor.row, grid.cursor.column);
}

function closePanel() {
  panel.hidden = true;
  grid.node.focus();
}

function drawPanel(editing = false) {
  if (!grid.rows.length) panel.hidden = true;
  if (panel.hidden || !grid.row) return;
  const { row } = grid;
  const choose = (column) => {
    chosen.set(column, true);
    showColumns();
    grid.moveTo(grid.rows.indexOf(row), grid.columns.indexOf(column));
    grid.node.focus();
  };
  const done = () => {
    grid.node.focus();
    drawPanel();
  };
  const on = { close: closePanel, choose, edit: () => drawPanel(true), done, join, unite };
  showSources(row, grid.column.own ? grid.columns[0] : grid.column, on, editing);
}

/** `take` gets the next cell that is chosen, and says whether it will do. */
function pick(take, ...prompt) {
  picking = take;
  byId("picking").hidden = !take;
  byId("prompt").replaceChildren(...prompt);
  closePanel();
}

function join(column) {
  const take = (_, other) => {
    if (other === column || other.own) return false;
    addCorrection("join", { columns: [column.name, other.name] });
    return true;
  };
  pick(take, "Choose the column that means the same as ", named(column.title));
}

function unite(row) {
  const take = (other) => {
    if (!other?.pages || other === row) return false;
    Promise.all([row, other].map(evidenceOf)).then((both) => addCorrection("same", { rows: both.map(([first]) => first.key) }));
    return true;
  };
  pick(take, "Choose the row that is the same thing as ", named(cellText(row, 0)));
}

/** The column whose conflicts are asked for, if one is. */
const disputedColumn = () => about.columns[filter.value];

function rowTest() {
  const column = disputedColumn();
  if (column) return (row) => row.disputed?.includes(column.index);
  if (filter.value === "corrected") return correctedRows();
  return (row) => filter.value === "all" || row.disputed;
}

function refresh() {
  const isWanted = rowTest();
  const isOfSite = (row) => !siteFilter.value || row.sites.includes(Number(siteFilter.value));
  const found = searched(order.filter((row) => isWanted(row) && isOfSite(row)), search.value, !grid.sort);
  const part = found.length < about.rows ? `${number(found.length)} of ` : "";
  byId("count").textContent = part + counted(about.rows, "row");
  const reasons = rows.length ? [] : about.summary.map((line) => el("p", {}, line));
  byId("nothing").replaceChildren(el("h2", {}, rows.length ? "No row matches" : "Nothing was found"), ...reasons);
  byId("nothing").hidden = found.length > 0;
  grid.words = wordsOf(search.value);
  showColumns(found);
}

const columnsInView = () => grid.columns.filter((column) => !column.own);

function showColumns(found = grid.rows) {
  const columns = columnsOf(found, grid.words, disputedColumn());
  const hidden = about.columns.length - columns.length;
  byId("columns").textContent = hidden ? `Columns (${number(hidden)} hidden)` : "Columns";
  grid.show(found, columns);
}

function fillFilters() {
  const conflicts = new Uint32Array(about.columns.length);
  for (const row of rows) for (const index of row.disputed ?? []) conflicts[index]++;
  const option = (value, text, count) => el("option", { value }, `${text} (${number(count)})`);
  const disputed = about.columns.filter(({ index }) => conflicts[index]);
  const options = disputed.map(({ index, title }) => option(index, `Disagree on ${title}`, conflicts[index]));
  if (options.length) filter.append(el("optgroup", { label: "In one column" }, options));
  about.sites.forEach((site, at) => siteFilter.append(option(at, site.name, site.rows)));
  siteFilter.hidden = about.sites.length < 2;
  for (const node of correcting ? [] : document.querySelectorAll(".correcting")) node.remove();
}

function showCorrections() {
  if (!correcting) return;
  const button = byId("corrections");
  button.textContent = corrections.size ? `Corrections (${number(corrections.size)})` : "Corrections";
  button.classList.toggle("strong", changes.size > 0);
  if (review.open) drawReview();
  if (!byId("value")) drawPanel();
  grid.draw();
}

const tabs = [...document.querySelectorAll("[role=tab]")];
const undrawn = { schema: schemaPage, coverage: coveragePage, patterns: patternsPage };

function openTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  const name = chosen.getAttribute("aria-controls");
  byId(name).append(...(undrawn[name]?.() ?? []));
  delete undrawn[name];
  chosen.focus();
}

tabs.forEach((tab, at) => {
  tab.addEventListener("click", () => openTab(tab));
  tab.addEventListener("keydown", ({ key }) => {
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[key];
    if (next !== undefined) openTab(tabs.at(next % tabs.length));
  });
});

document.addEventListener("keydown", (event) => {
  if (event.target === search && ["ArrowDown", "Enter"].includes(event.key) && !event.isComposing) grid.node.focus();
  else if (document.querySelector("dialog[open]")) return;
  else if (event.key === "Escape" && picking) pick(null);
  else if (event.target.matches("input") || event.ctrlKey || event.metaKey) return;
  else if (event.key === "/") document.querySelector("main > :not([hidden]) input")?.select();
  else if (event.key === "Escape" && !panel.hidden) closePanel();
  else return;
  event.preventDefault();
});
document.addEventListener("corrections", showCorrections);
search.addEventListener("input", refresh);
siteFilter.addEventListener("change", refresh);
filter.addEventListener("change", () => {
  refresh();
  if (disputedColumn()) grid.moveTo(0, grid.columns.indexOf(disputedColumn()));
});
byId("cancel").addEventListener("click", () => pick(null));
byId("columns").addEventListener("click", () => openColumns(columnsInView, showColumns));
byId("export").addEventListener("click", () => exportView(grid.rows, columnsInView()));
byId("corrections").addEventListener("click", openReview);
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", ({ target }) => (target === dialog || target.matches(".close")) && dialog.close());
}

const titles = about.columns.map((column) => column.title);
const title = titles.slice(0, 4).join(", ") + (titles.length > 4 ? ", …" : "") || "Report";
byId("title").textContent = title;
document.title = `${title} · gleanery`;
byId("totals").textContent = [
  counted(about.rows, "row"),
  counted(about.columns.length, "column"),
  counted(about.sites.length, "site"),
].join(" · ");
fillFilters();
refresh();
loadCorrections();
