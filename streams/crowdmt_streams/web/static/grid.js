// A pair's word links: a row for each source word, and a column for each target word.
// The columns run the way that the target is read, and the arrow keys go the way that they point.
import { element } from "./app.js";
import { direction } from "./texts.js";

const UPRIGHT_WORDS = 12;

export const folded = (text) => text.toLowerCase().replace(/\s/g, "");

// Where the phrase first starts among the words, or else at the first word.
function startOf(phrase, words) {
  return Math.max(0, words.findIndex((_, index) => folded(words.slice(index).join("")).startsWith(folded(phrase)) && folded(phrase).startsWith(folded(words[index]))));
}

export function alignmentGrid({ pair, source_words, target_words, links }, traced, languages, onChange) {
  const linked = new Set(links.map(String));
  const word = (text, lang) => element("bdi", { lang }, text);
  const cells = source_words.map((source, i) =>
    target_words.map((target, j) =>
      element("td", { role: "gridcell", tabIndex: -1, ariaLabel: `${source} – ${target}`, ariaSelected: linked.has(`${i},${j}`) }),
    ),
  );
  const columns = target_words.map((text) => element("th", { scope: "col" }, word(text, languages.target)));
  const headers = source_words.map((text) => element("th", { scope: "row" }, word(text, languages.source)));
  const table = element(
    "table",
    { role: "grid", ariaLabel: "Word links", ariaMultiSelectable: "true", dir: direction(pair.target) === "rtl" ? "rtl" : "ltr" },
    element("thead", {}, element("tr", {}, element("td"), ...columns)),
    element("tbody", {}, ...cells.map((row, i) => element("tr", {}, headers[i], ...row))),
  );
  table.className = target_words.length > UPRIGHT_WORDS ? "links long" : "links";
  let [row, column] = [0, 0];

  function stand(i, j) {
    const mark = (isHere) => {
      cells[row][column].tabIndex = isHere ? 0 : -1;
      for (const header of [headers[row], columns[column]]) header.classList.toggle("here", isHere);
    };
    mark(false);
    row = Math.max(0, Math.min(i, cells.length - 1));
    column = Math.max(0, Math.min(j, columns.length - 1));
    mark(true);
    return cells[row][column];
  }

  function toggle(cell) {
    cell.ariaSelected = cell.ariaSelected !== "true";
    onChange();
  }

  table.onclick = ({ target }) => {
    if (target.role === "gridcell") toggle(stand(target.parentNode.sectionRowIndex, target.cellIndex - 1));
  };
  table.onkeydown = (event) => {
    const right = table.dir === "rtl" ? -1 : 1;
    const place = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - right],
      ArrowRight: [row, column + right],
      Home: [event.ctrlKey ? 0 : row, 0],
      End: [event.ctrlKey ? Infinity : row, Infinity],
    }[event.key];
    if (place && !event.altKey) stand(...place).focus();
    else if (event.key === " " || event.key === "Enter") toggle(cells[row][column]);
    else return;
    event.preventDefault();
  };
  stand(startOf(traced.source, source_words), startOf(traced.target, target_words));
  return {
    table,
    focus: () => cells[row][column].focus(),
    links: () => cells.flatMap((own, i) => own.flatMap((cell, j) => (cell.ariaSelected === "true" ? [[i, j]] : []))),
  };
}
