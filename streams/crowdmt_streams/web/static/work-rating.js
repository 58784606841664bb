// The fields of a page to rate: a scale, places in a ranking, or error spans with a slider.

import { element } from "./app.js";

const LETTERS_IN_A_ROW = 28;
const NEXT_SEVERITY = { "": "minor", minor: "major", major: "" };

function piecesOf(text, language) {
  if (!Intl.Segmenter) return text.match(/\s+|\S+/g) ?? [];
  return Array.from(new Intl.Segmenter(language.split("-")[0], { granularity: "word" }).segment(text), (s) => s.segment);
}

// Neighbouring words of one severity are one error. Offsets count code points.
function spansOf(words) {
  const spans = [];
  words.forEach(({ start, end, severity }, place) => {
    if (!severity) return;
    if (start < end && words[place - 1]?.severity === severity) spans.at(-1).end = end;
    else spans.push({ start, end, severity });
  });
  return spans;
}

// Each word is a button, so marking needs no dragging. The text is one stop for the Tab key.
function markable(text, answer, changed, { labels, target }) {
  const box = element("p", { className: "text markable", dir: "auto", lang: target });
  const words = [];
  const add = (shown, start, end) => {
    const covers = (span) => (start < end ? span.start <= start && end <= span.end : span.start === start);
    const node = element("span", { role: "button", tabIndex: words.length ? -1 : 0 }, shown);
    const word = { node, start, end, severity: answer.spans.find(covers)?.severity ?? "" };
    const place = words.push(word) - 1;
    const paint = () => {
      node.className = `${start < end ? "word" : "word omission"} ${word.severity}`;
      node.ariaLabel = word.severity ? `${shown}: ${labels[word.severity]}` : shown;
    };
    node.onclick = () => {
      word.severity = NEXT_SEVERITY[word.severity];
      answer.spans = spansOf(words);
      paint();
      changed();
    };
    node.onfocus = () => words.forEach((each) => (each.node.tabIndex = each === word ? 0 : -1));
    node.onkeydown = (event) => {
      const right = getComputedStyle(box).direction === "rtl" ? -1 : 1;
      const step = { ArrowRight: right, ArrowLeft: -right, Home: -place, End: words.length - 1 - place }[event.key];
      if (step !== undefined) words[place + step]?.node.focus();
      else if (event.key === " " || event.key === "Enter") node.click();
      else return;
      event.preventDefault();
    };
    paint();
    return node;
  };
  let offset = 0;
  for (const piece of piecesOf(text, target)) {
    const start = offset;
    offset += [...piece].length;
    box.append(piece.trim() ? add(piece, start, offset) : piece);
  }
  box.append(" ", Object.assign(add(labels.missing, offset, offset), { dir: "auto", lang: document.documentElement.lang }));
  return box;
}

function slider(page, answer, changed, labels) {
  const input = element("input", { type: "range", min: page.lowest, max: page.highest, ariaLabel: labels.score });
  const shown = element("b");
  const paint = () => {
    shown.textContent = answer.score ?? "–";
    input.classList.toggle("unset", answer.score === null);
  };
  if (answer.score !== null) input.value = answer.score;
  input.oninput = input.onclick = () => {
    answer.score = Number(input.value);
    paint();
    changed();
  };
  paint();
  const anchors = page.labels.map(([score]) => element("span", {}, labels[`${page.protocol}-${score}`])).reverse();
  return element(
    "div",
    { className: "slider" },
    element("p", {}, `${labels.score} `, shown),
    input,
    element("div", { className: "anchors hint" }, ...anchors),
  );
}

function choices(page, number, answer, changed, labels) {
  const scores = page.labels.length ? page.labels.map(([score]) => score) : Array.from({ length: page.highest }, (_, n) => n + 1);
  const choice = (score) => {
    const input = element("input", { type: "radio", name: `score-${number}`, required: true, checked: answer.score === score });
    input.onchange = () => {
      answer.score = score;
      changed();
    };
    return element("label", { className: "check choice" }, input, labels[`${page.protocol}-${score}`] ?? score);
  };
  const boxes = scores.map(choice);
  const isWordy = boxes.map((box) => box.textContent).join("").length > LETTERS_IN_A_ROW;
  return element("div", { className: page.labels.length ? `scale ${isWordy ? "wordy" : ""}` : "row" }, ...boxes);
}

export function ratingFields(page, saved, keep, context) {
  const { labels, source, target } = context;
  const answers = saved ?? page.sentences.flatMap(({ translations }) => translations.map(() => ({ score: null, spans: [] })));
  const changed = () => keep(answers);
  const item = ({ number, text }) => {
    const answer = answers[number];
    const parts = page.marks_spans
      ? [markable(text, answer, changed, context), slider(page, answer, changed, labels)]
      : [element("p", { className: "text", dir: "auto", lang: target }, text || "–"), choices(page, number, answer, changed, labels)];
    const legend = element("legend", { className: "hint" }, `${labels.translation} ${number + 1}`);
    return element("div", { className: "card" }, element("fieldset", {}, legend, element("div", { className: "stack" }, ...parts)));
  };
  const sentence = (each) => {
    const text = element("p", { className: "text sentence", dir: "auto", lang: source }, each.source);
    const heading = element("div", { className: "card pinned" }, element("p", { className: "hint" }, labels.source), text);
    // The source would draw a judge of the language into judging the meaning.
    heading.hidden = page.protocol === "fluency";
    return element("section", { className: "stack" }, heading, ...each.translations.map(item));
  };
  const notes = [];
  if (page.is_test) notes.push(element("p", { className: "notice", dir: "auto" }, labels["rating-test"]));
  if (page.marks_spans) {
    const keys = ["minor", "major"].flatMap((name) => [" ", element("span", { className: `word ${name}` }, labels[name])]);
    notes.push(element("p", { className: "hint", dir: "auto" }, labels.marking, ...keys));
  }
  return [...notes, ...page.sentences.map(sentence)];
}
