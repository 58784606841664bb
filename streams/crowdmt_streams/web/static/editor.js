// One segment's text box. A copy of its text behind it shows doubtful words and the completion.
import { element } from "./app.js";
import { direction, inUnits, wrapped } from "./texts.js";

const STATUSES = {
  machine: ["Machine", "plain"],
  existing: ["In the file", "plain"],
  draft: ["Draft", "warn"],
  saving: ["Saving…", "plain"],
  confirmed: ["Confirmed", ""],
};

export class Editor {
  // What the server last said; `box.value` differs from its target while typing is unsent.
  segment;
  completion = "";
  isConfirming = false;
  #text = "";
  #doubtful = [];

  constructor(row) {
    this.row = row;
    this.box = row.querySelector("textarea");
    this.show(JSON.parse(row.dataset.segment));
    row.querySelector(".source").dir = direction(this.segment.plain);
  }

  get isUnsent() {
    return this.box.value !== this.segment.target.replace(/\r\n?/g, "\n");
  }

  get status() {
    return this.isConfirming ? "saving" : this.isUnsent ? "draft" : this.segment.status;
  }

  get isAtEnd() {
    return this.box.selectionStart === this.box.value.length;
  }

  // The completion up to the end of its first word, in scripts without spaces too.
  get nextWord() {
    const parts = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(this.completion)];
    const word = parts.find((part) => part.segment.trim());
    return word ? this.completion.slice(0, word.index + word.segment.length) : "";
  }

  show(segment) {
    this.segment = segment;
    if (this.isUnsent) this.box.value = segment.target;
    this.#text = this.box.value;
    this.#doubtful = inUnits(segment.target, segment.doubtful);
    this.complete("");
  }

  // As if typed, so that the browser's own undo takes it back.
  type(text, replacesAll = false) {
    this.box.focus();
    this.box.setSelectionRange(replacesAll ? 0 : this.box.value.length, this.box.value.length);
    document.execCommand("insertText", false, text);
  }

  // Marks stay on the words that the typing left alone.
  noteTyping() {
    const [old, text] = [this.#text, this.box.value];
    const shorter = Math.min(old.length, text.length);
    let [head, tail] = [0, 0];
    while (head < shorter && old[head] === text[head]) head++;
    while (tail < shorter - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    this.#doubtful = this.#doubtful
      .filter(([start, end]) => end <= head || start >= old.length - tail)
      .map((span) => (span[1] <= head ? span : span.map((place) => place + text.length - old.length)));
    this.#text = text;
    const whole = old + this.completion;
    this.complete(text.length > old.length && whole.startsWith(text) ? whole.slice(text.length) : "");
  }

  complete(completion) {
    this.completion = completion;
    this.draw();
  }

  draw() {
    const mirror = this.row.querySelector(".mirror");
    const marked = wrapped(this.#text, this.#doubtful, (word) => element("mark", {}, word));
    // The box cannot see the completion, so here too its letters must neither join it nor wrap with it.
    mirror.replaceChildren(...marked, "\u200c\u200b", element("span", { className: "completion" }, this.completion));
    if (this.#text.trim()) mirror.dir = this.box.dir = direction(this.#text + this.completion);
    const [label, kind] = STATUSES[this.status];
    Object.assign(this.row.querySelector(".badge"), { textContent: label, className: `badge ${kind}` });
    this.row.dispatchEvent(new Event("drawn", { bubbles: true }));
  }

  tell(message, kind) {
    this.row.querySelector(".notice")?.remove();
    if (message) this.row.append(element("p", { className: `notice ${kind}`, role: "alert" }, message));
  }
}
