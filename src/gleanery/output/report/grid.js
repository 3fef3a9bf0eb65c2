// The table. Only the rows and columns in sight are in the document, so its size does not matter.

const ROW_HEIGHT = 34;
const MARK_WIDTH = correcting ? 56 : 0;
const SPARE_ROWS = 6;
const LONGEST_SHOWN = 300;
const OWN_COLUMNS = [
  { title: "Confidence", own: "confidence", natural: 120 },
  { title: "Pages", own: "pages", natural: 80 },
];

/** Gives each column the width that most of its first values need, and tells the columns of numbers. */
function measureColumns() {
  const samples = about.columns.map(() => []);
  for (const row of rows.slice(0, 2000)) {
    for (const index in row.values) if (samples[index].length < 100) samples[index].push(cellText(row, index));
  }
  const canvas = el("canvas").getContext("2d");
  canvas.font = `500 14px ${getComputedStyle(document.body).fontFamily}`;
  const pixels = (text) => canvas.measureText(text.slice(0, 60)).width;
  for (const column of about.columns) {
    const texts = samples[column.index];
    const usual = texts.sort((a, b) => a.length - b.length)[Math.floor(texts.length * 0.95)] ?? "";
    column.natural = Math.round(clamp(Math.max(pixels(usual), 1.1 * pixels(column.title)) + 42, 84, 280));
    column.isNumber = texts.length > 0 && texts.every((text) => /^-?[\d.,]+$/.test(text));
  }
}

class Grid {
  node = byId("grid");
  rows = [];
  columns = [];
  /** Row -1 is the header. */
  cursor = { row: 0, column: 0 };
  sort = null;
  /** Of the search. */
  words = [];

  /** `on` has the handlers `open`, `move`, `sort`, `edit`, and `pick`, which says whether it took the click. */
  constructor(on) {
    this.on = on;
    measureColumns();
    this.node.addEventListener("scroll", () => this.draw(), { passive: true });
    this.node.addEventListener("click", (event) => this.click(event));
    this.node.addEventListener("keydown", (event) => this.key(event));
    new ResizeObserver(() => this.resize()).observe(this.node);
  }

  get row() {
    return this.rows[this.cursor.row];
  }

  get column() {
    return this.columns[this.cursor.column];
  }

  show(rows, columns) {
    const column = this.column;
    const same = rows === this.rows;
    this.rows = rows;
    this.columns = [...columns, ...OWN_COLUMNS];
    this.cursor = { row: same ? this.cursor.row : Math.min(this.cursor.row, 0), column: Math.max(0, this.columns.indexOf(column)) };
    this.node.setAttribute("aria-rowcount", rows.length + 1);
    this.node.setAttribute("aria-colcount", this.columns.length + Boolean(correcting));
    byId("body").style.height = `${rows.length * ROW_HEIGHT}px`;
    if (!same) this.node.scrollTop = 0;
    this.resize();
    this.on.move();
  }

  resize() {
    const room = this.node.clientWidth - MARK_WIDTH;
    if (room <= 0) return;
    const total = (columns) => columns.reduce((sum, column) => sum + column.natural, 0);
    const stretch = Math.max(1, (room - total(OWN_COLUMNS)) / total(this.columns.filter((column) => !column.own)));
    let left = MARK_WIDTH;
    for (const column of this.columns) {
      column.left = left;
      // The first column stays in sight, and must leave room for the others.
      const natural = left === MARK_WIDTH ? Math.min(column.natural, room / 2) : column.natural;
      column.width = Math.floor(column.own ? natural : natural * stretch);
      left += column.width;
    }
    byId("head").style.width = byId("body").style.width = `${left}px`;
    this.draw();
  }

  draw() {
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.node;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const last = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
    const inSight = ({ left, width }) => left + width > scrollLeft - 200 && left < scrollLeft + clientWidth + 200;
    const positions = this.columns.flatMap((column, at) => (at === 0 || inSight(column) ? [at] : []));
    byId("head").replaceChildren(this.line(-1, positions));
    byId("body").replaceChildren(...this.rows.slice(first, last).map((_, at) => this.line(first + at, positions)));
    this.node.setAttribute("aria-activedescendant", `cell-${this.cursor.row}-${this.cursor.column}`);
  }

  line(at, positions) {
    const row = this.rows[at];
    const line = el("div.line", { role: "row", "aria-rowindex": at + 2, "data-row": at }, correcting && this.markCell(row));
    if (row) line.style.top = `${at * ROW_HEIGHT}px`;
    line.classList.toggle("wrong", isWrong(row));
    line.classList.toggle("current", at === this.cursor.row);
    for (const position of positions) {
      const column = this.columns[position];
      const cell = row ? this.cell(row, column) : this.header(column);
      cell.id = `cell-${at}-${position}`;
      cell.ariaColIndex = position + 1 + Boolean(correcting);
      cell.dataset.column = position;
      cell.style.cssText = `left:${column.left}px;width:${column.width}px`;
      cell.classList.toggle("first", position === 0);
      cell.classList.toggle("number", position > 0 && Boolean(column.isNumber || column.own));
      cell.classList.toggle("cursor", at === this.cursor.row && position === this.cursor.column);
      line.append(cell);
    }
    return line;
  }

  markCell(row) {
    const place = { "aria-colindex": 1, style: `width:${MARK_WIDTH}px` };
    if (!row) return el("div.cell.mark", { role: "columnheader", ...place }, "Wrong");
    const box = el("span.box", { role: "checkbox", "aria-label": "Wrong", "aria-checked": isWrong(row) });
    return el("div.cell.mark", { role: "gridcell", ...place }, box);
  }

  header(column) {
    const order = this.sort?.column !== column ? undefined : this.sort.direction > 0 ? "ascending" : "descending";
    const attributes = { role: "columnheader", "aria-sort": order, title: column.title };
    return el(`div.cell.${column.own ? "own" : ""}`, attributes, el("bdi", {}, column.title));
  }

  cell(row, column) {
    const role = { role: "gridcell" };
    if (column.own === "pages") return el("div.cell.own", role, number(row.pages));
    if (column.own) return el("div.cell.own", role, meter(row.confidence), row.confidence.toFixed(2));
    const { index } = column;
    const isCorrected = newValue(row, column) !== undefined || row.corrected?.[index] !== undefined;
    const sign = (kind, label, ...text) => el(`i.${kind}`, { role: "img", "aria-label": label, title: label }, text);
    const other = otherMatch(row, index, this.words);
    return el(
      "div.cell",
      role,
      el("bdi", {}, highlighted(shownText(row, column).slice(0, LONGEST_SHOWN), this.words)),
      other && el("bdi.other", { title: `Another page says: ${other}` }, highlighted(other, this.words)),
      this.sort?.column === column && row.order?.[index] === null && sign("unread", "not read as a date or an amount", "?"),
      isCorrected ? sign("mended", "corrected", "✓") : row.disputed?.includes(index) && sign("dot", "sources disagree"),
    );
  }

  moveTo(row, column) {
    this.cursor = { row: clamp(row, -1, this.rows.length - 1), column: clamp(column, 0, this.columns.length - 1) };
    this.reveal();
    this.on.move();
  }

  reveal() {
    const { node, cursor } = this;
    const top = cursor.row * ROW_HEIGHT;
    if (cursor.row >= 0) node.scrollTop = clamp(node.scrollTop, top + 2 * ROW_HEIGHT + 2 - node.clientHeight, top);
    const { left, width } = this.column;
    const pinned = MARK_WIDTH + (cursor.column ? this.columns[0].width : 0);
    node.scrollLeft = Math.min(left - pinned, Math.max(node.scrollLeft, left + width - node.clientWidth));
    this.draw();
  }

  activate() {
    if (this.on.pick(this.row, this.column)) return;
    if (this.row) return this.on.open();
    // Ascending, descending, and back to the best first.
    const direction = this.sort?.column !== this.column ? 1 : this.sort.direction > 0 ? -1 : 0;
    this.sort = direction ? { column: this.column, direction } : null;
    this.on.sort();
  }

  click({ target }) {
    const cell = target.closest(".cell");
    if (!cell) return;
    const at = Number(cell.parentNode.dataset.row);
    if (cell.dataset.column) {
      this.moveTo(at, Number(cell.dataset.column));
      this.activate();
    } else if (at >= 0) toggleWrong(this.rows[at]);
  }

  key(event) {
    const { row, column } = this.cursor;
    const page = Math.max(1, Math.floor(this.node.clientHeight / ROW_HEIGHT) - 2);
    const far = event.ctrlKey || event.metaKey;
    const step = far ? Infinity : 1;
    const target = {
      ArrowUp: [far ? 0 : row - 1, column],
      ArrowDown: [row + step, column],
      ArrowLeft: [row, column - step],
      ArrowRight: [row, column + step],
      PageUp: [Math.max(0, row - page), column],
      PageDown: [row + page, column],
      Home: [far ? 0 : row, 0],
      End: [far ? Infinity : row, Infinity],
    }[event.key];
    if (event.altKey) return;
    if (target) this.moveTo(...target);
    else if (event.key === "Enter" || event.key === " ") this.activate();
    else if (event.key.toLowerCase() === "x" && !far && this.row) toggleWrong(this.row);
    else if (event.key.toLowerCase() === "e" && !far && this.row) this.on.edit();
    else if (event.key.toLowerCase() === "c" && far && this.row && !this.column.own) copyText(shownText(this.row, this.column));
    else return;
    event.preventDefault();
  }
}
