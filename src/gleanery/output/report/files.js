// What the report writes: the corrections file, the view as CSV, and text for the clipboard.

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  el("a", { href, download: name }).click();
}

/** A JSON string is a TOML string, but for DEL and half a surrogate pair, which TOML refuses. */
const tomlText = (text) => JSON.stringify(text.replace(/\p{Surrogate}/gu, "\ufffd")).replaceAll("\x7f", "\\u007f");
const tomlPair = ([key, value]) => `${/^[\w-]+$/.test(key) ? key : tomlText(key)} = ${toml(value ?? "")}`;

function toml(value) {
  if (typeof value === "string") return tomlText(value);
  if (!Array.isArray(value)) return `{ ${Object.entries(value).map(tomlPair).join(", ")} }`;
  if (typeof value[0] === "object") return `[\n${value.map((item) => `  ${toml(item)},\n`).join("")}]`;
  return `[${value.map(toml).join(", ")}]`;
}

function correctionsFile() {
  const section = (kind, entry) => [`[[${kind}]]`, ...Object.entries(entry).map(tomlPair)].join("\n");
  const sections = KINDS.flatMap((kind) => entriesOf(kind).map((entry) => section(kind, entry)));
  return `${["# Corrections for gleanery. Pass this file with --corrections.", ...sections].join("\n\n")}\n`;
}

const FORMULA = new RegExp(about.csv.formula);
const HARMLESS = new RegExp(about.csv.harmless);

function csvField(text) {
  const guarded = FORMULA.test(text) && !HARMLESS.test(text) ? `'${text}` : text;
  return guarded && `"${guarded.replaceAll('"', '""')}"`;
}

/** The rows and columns in view, as corrected so far. */
function exportView(some, columns) {
  const lines = [
    columns.map((column) => column.title),
    ...some.filter((row) => !isWrong(row)).map((row) => columns.map((column) => shownText(row, column))),
  ];
  // The byte-order mark tells Excel that this is UTF-8.
  download("view.csv", "text/csv", `\ufeff${lines.map((line) => `${line.map(csvField).join(",")}\n`).join("")}`);
}

/** Through the `copy` event, since a page that is served without HTTPS has no `navigator.clipboard`. */
function copyText(text) {
  const put = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  const done = document.execCommand("copy");
  document.removeEventListener("copy", put);
  return done;
}

function copyButton(text) {
  const button = el("button.link", { onclick: () => (button.textContent = copyText(text) ? "Copied" : "Cannot copy") }, "Copy");
  return button;
}
