// Showing users' text: its direction, and places in it.
import { element } from "./app.js";

// The blocks that Unicode keeps for right-to-left scripts.
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

// By most of its words. dir="auto" goes by the first, and so turns round "COVID ..." in Urdu.
export function direction(text) {
  const words = text.match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  if (!words.length) return "auto";
  return 2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length >= words.length ? "rtl" : "ltr";
}

export function written(text, lang, className = "") {
  return element("span", { className: `text ${className}`, dir: direction(text), lang, textContent: text });
}

// The server counts code points, and strings here count UTF-16 units.
export function inUnits(text, spans) {
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return spans.map((span) => span.map((place) => offsets[place] ?? text.length));
}

// The text in pieces, with each span, in order, as what `wrap` makes of it.
export function wrapped(text, spans, wrap) {
  let done = 0;
  const pieces = spans.flatMap(([start, end], index) => {
    const before = text.slice(done, start);
    done = end;
    return [before, wrap(text.slice(start, end), index)];
  });
  return [...pieces, text.slice(done)];
}
