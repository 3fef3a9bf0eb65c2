// The user's corrections: those that this result was made with, and those made here since.

const correcting = about.correcting;
const KINDS = ["wrong", "right", "same", "different", "join", "part"];
/** Each correction is stored under a key of its own, so that two tabs never write over each other's. */
const STORE = `gleanery-${about.id}-`;

/** A second value for one cell replaces the first. */
const idOf = (kind, entry) => JSON.stringify([kind, kind === "right" ? [entry.row, entry.column] : entry]);

const applied = new Map(
  KINDS.flatMap((kind) => (correcting?.applied[kind] ?? []).map((entry) => [idOf(kind, entry), { kind, entry, applied: true }])),
);
/** By id: a new correction, or `{ removed: true }` in place of an applied one. */
let changes = new Map();
let corrections = applied;

/** A browser may deny storage to a local file, or run out of it. Changes then last until the page is closed. */
let stores = true;
function withStorage(use) {
  try {
    if (stores) use(localStorage);
  } catch {
    stores = false;
  }
}

let announced;

function loadCorrections() {
  withStorage((storage) => {
    const keys = Object.keys(storage).filter((key) => key.startsWith(STORE));
    const stored = keys.map((key) => [key.slice(STORE.length), JSON.parse(storage.getItem(key))]);
    changes = new Map(stored.sort((a, b) => a[1].order - b[1].order));
  });
  corrections = new Map([...new Map([...applied, ...changes])].filter(([, { removed }]) => !removed));
  // The window gains focus as a button is pressed, and drawing that button again would swallow the click.
  const state = JSON.stringify([...changes]);
  if (state !== announced) document.dispatchEvent(new Event("corrections"));
  announced = state;
}

function change(id, to) {
  if (to) changes.set(id, { ...to, order: Date.now() });
  else changes.delete(id);
  withStorage((storage) => (to ? storage.setItem(STORE + id, JSON.stringify(changes.get(id))) : storage.removeItem(STORE + id)));
  loadCorrections();
}

/** `row` is the key of the row that a page leaves, for `different`. */
const addCorrection = (kind, entry, row) => change(idOf(kind, entry), { kind, entry, row });
const removeCorrection = (id) => change(id, applied.has(id) ? { removed: true } : undefined);
const hasCorrection = (kind, entry) => corrections.has(idOf(kind, entry));

function toggleCorrection(kind, entry) {
  if (hasCorrection(kind, entry)) removeCorrection(idOf(kind, entry));
  else addCorrection(kind, entry);
}

// A correction that was applied and still leaves its row here does not name that row.
const isWrong = (row) => Boolean(row?.key && changes.size && changes.get(idOf("wrong", { row: row.key }))?.entry);
const toggleWrong = (row) => row.key && toggleCorrection("wrong", { row: row.key });

const cellId = (row, column) => idOf("right", { row: row.key, column: column.name });
/** The value that was typed for a cell since this result was made, if any. */
const newValue = (row, column) => (row.key && changes.size ? changes.get(cellId(row, column))?.entry?.value : undefined);
const setValue = (row, column, value) => addCorrection("right", { row: row.key, column: column.name, value });

function shownText(row, column) {
  const value = newValue(row, column);
  return value === undefined ? cellText(row, column.index) : joined(value);
}

/** A test for the rows that have a wrong mark or a corrected cell. */
function correctedRows() {
  const keys = new Set([...changes.values()].map((one) => JSON.stringify(one.row ?? one.entry?.row)));
  return (row) => row.corrected || (row.key && keys.has(JSON.stringify(row.key)));
}

/** The corrections of one kind, as the file has them. */
function entriesOf(kind) {
  const all = [...corrections.values()];
  // A page that leaves its row may take the row's name with it, so the row is then named by a page that stays.
  const stays = new Map(all.filter((one) => one.row).map((one) => [JSON.stringify(one.row), one.entry.rows[1]._page]));
  return all
    .filter((one) => one.kind === kind)
    .map(({ entry }) => {
      const _page = stays.get(JSON.stringify(entry.row));
      return _page ? { ...entry, row: { ...entry.row, _page } } : entry;
    });
}

addEventListener("storage", loadCorrections);
addEventListener("focus", loadCorrections);
