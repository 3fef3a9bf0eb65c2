// Which columns are in view, and the dialog that chooses them.

/** A table with no more columns than this shows them all. */
const MANY_COLUMNS = 20;
/** In a wider one, a column starts hidden if a smaller share of the rows in view fill it. */
const SPARSE = 0.1;

/** By column: whether the user wants it shown. */
const chosen = new Map();

/** The columns for some rows. A sparse one is shown if it has a word of the search, or is `wanted`. */
function columnsOf(some, words, wanted) {
  const wide = about.columns.length > MANY_COLUMNS && some.length > 0;
  const filled = new Uint32Array(about.columns.length);
  const isSparse = (index) => wide && filled[index] < SPARSE * some.length;
  for (const row of wide ? some : []) for (const index in row.values) filled[index]++;
  const matching = new Set();
  for (const row of wide && words.length ? some.slice(0, 200) : []) {
    for (const index in row.values) {
      if (isSparse(index) && holdsAny(spellings(row, index).join("\n"), words)) matching.add(Number(index));
    }
  }
  const byDefault = ({ index }) => !isSparse(index) || matching.has(index);
  return about.columns.filter((column) => !column.index || column === wanted || (chosen.get(column) ?? byDefault(column)));
}

/** `shown` gives the columns in view, and `changed` is called after each choice. */
function openColumns(shown, changed) {
  const dialog = byId("chooser");
  let listed = [];
  const item = (column) => {
    const box = el("input", { type: "checkbox" });
    box.checked = shown().includes(column);
    // The first column names the rows.
    box.disabled = !column.index;
    box.addEventListener("change", () => {
      chosen.set(column, box.checked);
      changed();
    });
    const share = column.filled / (about.rows || 1);
    return el("li", {}, el("label", {}, box, el("bdi", {}, column.title), meter(share), el("small", {}, percent(share))));
  };
  const [box, found] = searchable("Find a column", (has) => {
    listed = about.columns.filter((column) => has(column.title));
    const list = el("ul.choices");
    return [list, inSteps(list, listed, item, 200)];
  });
  const forAll = (text, choose) => {
    const onclick = () => {
      listed.forEach(choose);
      changed();
      box.dispatchEvent(new Event("input"));
    };
    return el("button.link", { onclick }, text);
  };
  dialog.querySelector(".tools").replaceChildren(
    box,
    forAll("Show all", (column) => chosen.set(column, true)),
    forAll("Hide all", (column) => chosen.set(column, false)),
    forAll("Reset", (column) => chosen.delete(column)),
  );
  dialog.querySelector(".scrolling").replaceChildren(found);
  dialog.showModal();
  box.focus();
}
