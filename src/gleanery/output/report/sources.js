// The panel that shows what each page states of one cell.

const REMARKS = {
  part: "says less",
  more: "says more",
  translation: "a translation",
  script: "another alphabet",
  silent: "gives no value",
  alias: "another name",
};
const AGAINST = ["differs", "alias"];
/** Text this long beside a value has most likely been cut out of more. */
const EXCERPT = 40;

const panel = byId("sources");
const patternsById = new Map(about.patterns.map((pattern) => [pattern.id, pattern]));
let latestRequest;

/** A link to a web page or a saved one. Any other address, such as `javascript:`, stays text. */
function address(url) {
  if (!/^(https?:\/\/|file:\/\/\/[^/\\\s])/i.test(url)) return el("span.url", {}, url);
  return el("a.url", { href: url, title: url, target: "_blank", rel: "noopener noreferrer" }, url);
}

/** The value, marked, in the text around it. */
function quotation({ value, before, after }) {
  const marks = members(value).flatMap((text, at) => [at > 0 && " · ", el("mark", {}, text)]);
  const gap = (text, touching) => (touching.test(text) ? "" : " ");
  return el(
    "blockquote",
    { dir: "auto" },
    before.length >= EXCERPT && "…",
    before && before + gap(before, /[\s(\[“‘]$/),
    marks,
    after && gap(after, /^[\s.,;:)\]”’]/) + after,
    after.length >= EXCERPT && "…",
  );
}

/** A button that makes a correction, or takes it back if it is made. */
function toggle(text, title, isMade, onclick) {
  return el("button.link", { title, "aria-pressed": isMade, onclick }, text);
}

function leavingButton(source, row, evidence) {
  const leaves = (page) => [...corrections].find(([, one]) => one.row && toml(one.entry.rows[0]) === toml(page.key));
  const made = leaves(source);
  const stays = evidence.find((page) => toml(page.key) !== toml(source.key) && !leaves(page));
  const onclick = () => (made ? removeCorrection(made[0]) : addCorrection("different", { rows: [source.key, stays.key] }, row.key));
  return (made || stays) && toggle("Another thing", "This page is not about this row's thing", Boolean(made), onclick);
}

function partingButton(source, column) {
  const labels = correcting.labels.filter(([, , home]) => home === column.name);
  const entry = { site: source.site, label: source.label || column.name };
  if (labels.length < 2 || !labels.some(([site, label]) => site === entry.site && label === entry.label)) return undefined;
  const title = `${entry.label} of ${entry.site} does not mean ${column.name}`;
  return toggle("Another column", title, hasCorrection("part", entry), () => toggleCorrection("part", entry));
}

function sourceActions(source, { row, column, evidence }) {
  if (!row.key) return undefined;
  const isShown = joined(source.value) === joined(newValue(row, column) ?? row.values[column.index]);
  return el(
    "div.actions",
    {},
    !isShown && el("button.link", { onclick: () => setValue(row, column, source.value) }, "Use this value"),
    correcting.labels && [leavingButton(source, row, evidence), partingButton(source, column)],
  );
}

function sourceCard(source, cell) {
  const pattern = patternsById.get(source.pattern);
  return el(
    `li.source.${source.verdict}`,
    {},
    el(
      "div.origin",
      {},
      el("b", {}, source.site),
      source.label && el("bdi.tag", { title: "The site's own label" }, source.label),
      REMARKS[source.verdict] && el("span.tag", {}, REMARKS[source.verdict]),
      source.date && el("time", { title: `Fetched ${source.date}` }, source.date.slice(0, 10)),
    ),
    quotation(source),
    address(source.url),
    (pattern || source.path) &&
      el("details", {}, el("summary", {}, "How it was read"), pattern?.words, source.path && el("code", {}, source.path)),
    sourceActions(source, cell),
  );
}

function sourceList(heading, sources, cell) {
  if (!sources.length) return [];
  const list = el("ul");
  return [el(`h3.${sources[0].verdict}`, {}, heading), list, inSteps(list, sources, (source) => sourceCard(source, cell), 25)];
}

/** The row's other cells. In a wide table they are far apart. */
function restOfRow(row, current, choose) {
  const others = Object.keys(row.values).map((index) => about.columns[index]).filter((column) => column !== current);
  if (!others.length) return [];
  const list = el("div.rest");
  const item = (column) =>
    el("button", { onclick: () => choose(column) }, el("bdi", {}, column.title), el("bdi", {}, shownText(row, column)));
  return [el("h3", {}, "Rest of the row"), list, inSteps(list, others, item, 60)];
}

/** A form in place of the cell's value. */
function editor(row, column, done) {
  const input = el("input", { id: "value", dir: "auto", "aria-label": "The right value", autocomplete: "off" });
  input.value = joined(newValue(row, column) ?? row.values[column.index]);
  const form = el("form", {}, input, el("button.action.strong", {}, "Set"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = input.value.trim();
    const parts = text.split(about.csv.joiner);
    const takesLists = parts.length > 1 && rows.some((other) => Array.isArray(other.values[column.index]));
    if (text !== joined(row.values[column.index])) setValue(row, column, takesLists ? parts : text);
    else change(cellId(row, column));
    done();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    done();
  });
  return form;
}

function panelHeader(row, column, on, editing) {
  const subject = column.index > 0 && cellText(row, 0);
  const text = shownText(row, column);
  const isNew = newValue(row, column) !== undefined;
  const read = row.corrected?.[column.index] ?? (isNew ? joined(row.values[column.index]) : undefined);
  return el(
    "div.top",
    {},
    el("p", {}, el("bdi", {}, column.title), subject && " of ", subject && el("bdi", {}, subject)),
    editing ? editor(row, column, on.done) : el("h2", { dir: "auto" }, text || "Empty"),
    read !== undefined && el("p", {}, "Corrected. It was read as ", el("bdi", {}, read || "empty")),
    el(
      "div.actions",
      {},
      text && copyButton(text),
      row.key && el("button.link", { onclick: on.edit }, "Correct"),
      isNew && el("button.link", { onclick: () => change(cellId(row, column)) }, "Undo"),
      correcting?.labels && el("button.link", { onclick: () => on.join(column) }, "Join column with…"),
    ),
    el("button.close", { onclick: on.close, "aria-label": "Close the sources" }, "×"),
  );
}

function panelFooter(row, on) {
  const mark = isWrong(row) ? "Unmark this row" : "Mark this row wrong";
  return el(
    "div.bottom",
    {},
    el("span", { title: "The row's confidence" }, el("small", {}, "Confidence"), row.confidence.toFixed(2)),
    correcting?.labels && row.pages > 0 && el("button.action", { onclick: () => on.unite(row) }, "Same as…"),
    row.key && el("button.action", { onclick: () => toggleWrong(row) }, mark),
  );
}

/** `on` has the handlers `close`, `edit` and `done`, `choose` and `join` for a column, and `unite` for the row. */
async function showSources(row, column, on, editing) {
  const request = (latestRequest = {});
  const evidence = await evidenceOf(row);
  if (request !== latestRequest) return;
  const sources = evidence.flatMap((page) => {
    if (!page.states[column.index]) return [];
    const [value, verdict, before, after, label, path] = page.states[column.index];
    return [{ ...page, value, verdict, before, after, label, path }];
  });
  const against = sources.filter((source) => AGAINST.includes(source.verdict));
  const behind = sources.filter((source) => !AGAINST.includes(source.verdict));
  const pages = ({ length }, verb) => `${counted(length, "page")} ${verb}${length === 1 ? "s" : ""}`;
  const cell = { row, column, evidence };
  const voted = newValue(row, column) === undefined ? "this" : "what was read";
  const cards = el(
    "div.cards",
    {},
    !sources.length && el("p.note", {}, "No page states this."),
    sourceList(pages(against, "disagree"), against, cell),
    sourceList(`${pages(behind, "state")} ${voted}`, behind, cell),
    restOfRow(row, column, on.choose),
  );
  // After a correction the same cell is drawn again, and the reader must not lose their place.
  const again = panel.cell?.row === row && panel.cell.column === column;
  const scrolled = again ? panel.querySelector(".cards").scrollTop : 0;
  const focused = [...panel.querySelectorAll("button")].indexOf(document.activeElement);
  panel.cell = cell;
  panel.replaceChildren(panelHeader(row, column, on, editing), cards, panelFooter(row, on));
  cards.scrollTop = scrolled;
  if (editing) byId("value").select();
  else if (focused >= 0) (panel.querySelectorAll("button")[focused] ?? panel).focus({ preventScroll: true });
}
