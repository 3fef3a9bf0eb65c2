// The dialog that lists the corrections, saves their file and shows how to ask again.

const review = byId("review");
const FILE = correcting?.rerun?.file ?? "corrections.toml";
const FILE_NAME = FILE.split(/[\\/]/).at(-1);

function rowInWords({ _page, ...cells }) {
  const texts = Object.values(cells).map(joined).filter(Boolean);
  return [el("b", {}, el("bdi", {}, texts.slice(0, 3).join(", "))), _page && el("small", {}, ` on ${_page}`)];
}

const named = (text) => el("b", {}, el("bdi", {}, text));
const between = (items, word) => items.flatMap((item, at) => [at > 0 && ` ${word} `, item].flat());

const IN_WORDS = {
  wrong: ({ row }) => ["Leave out ", ...rowInWords(row)],
  right: ({ row, column, value }) => [named(column), " of ", ...rowInWords(row), " is ", joined(value) ? named(joined(value)) : "empty"],
  same: ({ rows }) => ["One thing: ", ...between(rows.map(rowInWords), "and")],
  different: ({ rows }) => ["Different things: ", ...between(rows.map(rowInWords), "and")],
  join: ({ columns }) => ["One column: ", ...between(columns.map(named), "and")],
  part: ({ site, label }) => ["A column of its own for ", named(label), " of ", named(site)],
};

function correctionItem([id, { kind, entry, applied }]) {
  return el(
    "li",
    {},
    el("span", {}, IN_WORDS[kind](entry)),
    applied && el("span.tag", {}, "applied"),
    el("button.link", { onclick: () => removeCorrection(id) }, "Remove"),
  );
}

function saveCorrections() {
  loadCorrections();
  download(FILE_NAME, "application/toml", correctionsFile());
}

function rerunSteps() {
  const command = correcting.rerun?.command ?? `corrections=${JSON.stringify(FILE)}`;
  const place = FILE === FILE_NAME ? "in the folder where you asked the question" : `at ${FILE}`;
  return [
    el("p", {}, el("button.action.strong", { id: "save", onclick: saveCorrections }, `Save ${FILE_NAME}`), ` and put it ${place}.`),
    el("p", {}, correcting.rerun ? "Then run this. " : "Then ask again with this argument. ", copyButton(command)),
    el("pre", { id: "command" }, command),
  ];
}

function drawReview() {
  const list = el("ul.corrections");
  const more = inSteps(list, [...corrections].reverse(), correctionItem, 100);
  const none = el("p.note", {}, "None yet. Click a cell to correct it, or tick a row as wrong.");
  review.querySelector(".scrolling").replaceChildren(corrections.size ? list : none, more);
}

function openReview() {
  loadCorrections();
  drawReview();
  byId("rerun").replaceChildren(...rerunSteps());
  review.showModal();
}
