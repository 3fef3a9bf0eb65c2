// Searching the table, in its cells and in the other pages' spellings, and showing what was found.

const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replace(/[‘’]/g, "'");
const wordsOf = (query) => fold(query).split(/\s+/).filter(Boolean);

/** A test for folded texts that hold every word of `query`. */
function matcher(query) {
  const words = wordsOf(query);
  return (text) => words.every((word) => text.includes(word));
}

const spellings = (row, index) => [...members(row.values[index]), ...members(row.typed?.[index]), ...members(row.also?.[index])];

function foldedRow(row) {
  const texts = [row.values, row.typed, row.also].flatMap((cells) => Object.values(cells ?? {}));
  return (row.folded ??= fold(texts.flat().join("\n")));
}

/** The rows that match. If `ranked`, those with that very name come first, then those with it in their name. */
function searched(some, query, ranked) {
  if (!query.trim()) return some;
  const matches = matcher(query);
  const found = some.filter((row) => matches(foldedRow(row)));
  if (!ranked) return found;
  const whole = wordsOf(query).join(" ");
  const ranks = [[], [], []];
  for (const row of found) {
    const names = (row.names ??= spellings(row, 0).map(fold));
    ranks[names.includes(whole) ? 0 : matches(names.join("\n")) ? 1 : 2].push(row);
  }
  return ranks.flat();
}

const holdsAny = (text, words) => words.some((word) => fold(text).includes(word));

/** `text` as nodes, with `words` marked. Folding changes lengths, so each folded character remembers its own. */
function highlighted(text, words) {
  if (!holdsAny(text, words)) return [text];
  const letters = [...text];
  const folded = letters.map(fold);
  const owner = folded.flatMap((part, at) => Array(part.length).fill(at));
  const all = folded.join("");
  const lit = letters.map(() => false);
  for (const word of words) {
    for (let at = all.indexOf(word); at >= 0; at = all.indexOf(word, at + 1)) {
      lit.fill(true, owner[at], owner[at + word.length] ?? letters.length);
    }
  }
  const runs = [];
  letters.forEach((letter, at) => (lit[at] === lit[at - 1] ? (runs.at(-1).text += letter) : runs.push({ text: letter, lit: lit[at] })));
  return runs.map((run) => (run.lit ? el("mark", {}, run.text) : run.text));
}

/** Another page's spelling that has a word which the cell itself lacks. */
function otherMatch(row, index, words) {
  if (!words.length || !row.also?.[index]) return undefined;
  const own = fold(cellText(row, index));
  const missing = words.filter((word) => !own.includes(word));
  return row.also[index].find((text) => holdsAny(text, missing));
}
