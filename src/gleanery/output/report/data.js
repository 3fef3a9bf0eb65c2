// The data in the page: reading and sorting it.

const blocks = (name) => [...document.querySelectorAll(`script.${name}`)];
const about = JSON.parse(blocks("about")[0].textContent);
const rows = blocks("rows").flatMap((block) => JSON.parse(block.textContent));
rows.forEach((row, index) => (row.index = index));
about.columns.forEach((column, index) => (column.index = index));

const members = (value) => (value === undefined ? [] : [value].flat());
const joined = (value) => (Array.isArray(value) ? value.join(about.csv.joiner) : (value ?? ""));
const cellText = (row, index) => row.typed?.[index] ?? joined(row.values[index]);

const evidenceBlocks = blocks("evidence");
let unpacked = { chunk: -1 };

/** What each page states of a row. */
async function evidenceOf(row) {
  const chunk = Math.floor(row.index / about.chunkRows);
  if (unpacked.chunk !== chunk) {
    const text = atob(evidenceBlocks[chunk].textContent);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    unpacked = { chunk, rows: new Response(stream).json() };
  }
  return (await unpacked.rows)[row.index % about.chunkRows];
}

const collator = new Intl.Collator(undefined, { numeric: true });

/** Dates and amounts by their value, then the texts that have none, and empty cells last in either direction. */
function sorted(column, direction) {
  const key = (row) => (column.own ? row[column.own] : (row.order?.[column.index] ?? cellText(row, column.index)));
  const keyed = rows.map((row) => ({ row, key: key(row) }));
  const amounts = keyed.filter(({ key }) => typeof key === "number").sort((a, b) => direction * (a.key - b.key));
  const texts = keyed.filter(({ key }) => typeof key === "string" && key);
  texts.sort((a, b) => direction * collator.compare(a.key, b.key));
  return [...amounts, ...texts, ...keyed.filter(({ key }) => key === "")].map(({ row }) => row);
}
