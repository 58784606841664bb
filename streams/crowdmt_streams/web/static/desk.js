// The post-edit desk. Typing is kept in this browser at once, and on the server on leaving a segment.
import { api, byId, element, freshId, sentence, toast } from "./app.js";
import { Editor } from "./editor.js";
import { written } from "./texts.js";

const COMPLETE_AFTER_MS = 120;

const list = byId("segments");
const page = list.dataset;
const editors = [...list.children].map((row) => new Editor(row));
const editorOf = (node) => editors.find((editor) => editor.row.contains(node));
const keyOf = ({ segment }) => `${page.document}/${segment.number}`;
const tagsOf = (text) => String(text.match(/<\/?\d+\/?>/g));
const draftsHere = () => editors.filter(({ status, box }) => status === "draft" && box.value.trim()).length;
const draftsElsewhere = page.drafts - draftsHere();
let active;
let completionTimer;
let writes = Promise.resolve();
let version = 0;

function keepLocally(editor) {
  if (!editor.isUnsent) return localStorage.removeItem(keyOf(editor));
  localStorage.setItem(keyOf(editor), JSON.stringify([editor.segment.source, editor.box.value]));
}

// Writes go one after another, so that a draft never overtakes its confirmation.
function write(editor, route, body) {
  const typed = editor.box.value;
  const done = writes.then(async () => {
    try {
      const saved = await api("PUT", `${page.document}/segments/${editor.segment.number}${route}`, body);
      if (editor.box.value === typed) editor.show(saved.segment);
      else editor.segment = saved.segment;
      keepLocally(editor);
      byId("progress").value = saved.confirmed;
      byId("confirmed").textContent = saved.confirmed.toLocaleString("en");
      const terms = saved.broken_terms.map(({ source, target }) => `“${source}” is “${target ?? source}”`);
      const remarks = [
        terms.length && `Saved, but the glossary says that ${terms.join(", and ")}.`,
        !route && tagsOf(saved.segment.target) !== tagsOf(typed) && "Some tags were missing or out of order, and have been put right. Check them.",
        route && !saved.segment.target.trim() && "An empty draft is left out: the download has the translation from before it.",
      ].filter(Boolean);
      editor.tell(remarks.join(" "), "warn");
      return { ...saved, hasRemarks: remarks.length > 0 };
    } catch (error) {
      editor.tell(`Not saved. ${sentence(error.message)}`, "bad");
    } finally {
      version++;
    }
  });
  return (writes = done);
}

function saveDraft(editor) {
  if (editor.isUnsent && !editor.isConfirming) write(editor, "/draft", { target: editor.box.value });
}

async function confirmSegment(editor) {
  if (editor.isConfirming) return;
  if (!editor.box.value.trim()) return editor.tell("Write a translation before you confirm it.", "bad");
  editor.isConfirming = true;
  editor.complete("");
  const saving = write(editor, "", { target: editor.box.value, id: freshId() });
  const next = editors.slice(editors.indexOf(editor) + 1).find(({ status }) => status !== "confirmed");
  next?.box.focus();
  const saved = await saving;
  editor.isConfirming = false;
  editor.draw();
  if (!saved) return;
  const last = editors.at(-1).segment.number;
  if (saved.confirmed >= page.total) toast("Every segment is confirmed. The document is ready to download.");
  else if (!next && active === editor && !saved.hasRemarks) {
    // With no place given, a document opens at its first unconfirmed segment.
    leaveFor(last < page.total ? `?at=${last + 1}` : location.pathname);
  }
  // The segment under the cursor first, since someone is waiting for it.
  await refresh([active]);
  offer(active);
  await refresh(editors);
}

async function refresh(some) {
  const asked = version;
  const query = new URLSearchParams({ start: some[0].segment.number, count: some.length });
  const segments = await api("GET", `${page.document}/segments?${query}`).catch(() => []);
  if (asked !== version) return some.length > 1 && refresh(some);
  segments.forEach((segment, index) => {
    const editor = some[index];
    if (editor.status !== "machine") return;
    if (segment.target !== editor.segment.target) editor.row.animate({ background: ["var(--accent-wash)", "none"] }, 2500);
    editor.show(segment);
  });
}

// Leaving waits for the writes, and does not happen if one has failed.
async function leaveFor(url) {
  editors.forEach(saveDraft);
  await writes;
  const failed = list.querySelector(".notice.bad");
  if (!failed) return location.assign(url);
  editorOf(failed).box.focus();
  toast("A segment is not saved yet.");
}

function turnTo(number) {
  if (number >= 1 && number <= page.total) leaveFor(`?at=${number}`);
}

function suggestion(editor, [label, target, source], index) {
  const texts = element("span", {}, written(target, page.target));
  if (source) texts.append(written(source, page.source, "hint"));
  const kind = element("span", { className: "hint" }, label);
  const button = element("button", { onclick: () => editor.type(target, true) }, element("kbd", {}, index + 1), texts, kind);
  return element("li", {}, button);
}

async function offer(editor) {
  const ask = (route, count) => api("POST", `${page.project}/${route}`, { text: editor.segment.plain, count }).catch(() => []);
  const [alternatives, matches] = await Promise.all([ask("alternatives", 3), ask("matches", 2)]);
  if (editor !== active) return;
  const offers = [
    ...alternatives.filter(({ text }) => text !== editor.box.value).map(({ text }) => ["Alternative", text]),
    ...matches.filter(({ pair }) => pair.target !== editor.box.value).map(({ pair, similarity }) => [`${Math.floor(100 * similarity)}% match`, pair.target, pair.source]),
  ];
  byId("suggestions").replaceChildren(...offers.map((each, index) => suggestion(editor, each, index)));
}

async function complete(editor) {
  const prefix = editor.box.value;
  if (!prefix.trim() || !editor.isAtEnd) return;
  const answer = await api("POST", `${page.project}/complete`, { text: editor.segment.source, prefix }).catch(() => null);
  const isCurrent = editor === active && editor.box.value === prefix && editor.status === "draft";
  if (isCurrent && answer?.text.startsWith(prefix)) editor.complete(answer.text.slice(prefix.length));
}

function showControls() {
  if (!active) return;
  byId("discard").hidden = active.status !== "draft";
  byId("take-word").hidden = !active.nextWord;
}

function move(editor, step) {
  const neighbour = editors[editors.indexOf(editor) + step];
  if (neighbour) neighbour.box.focus();
  else turnTo(editor.segment.number + step);
}

function commandFor(editor, { key, code, altKey, ctrlKey, shiftKey, metaKey }) {
  if (key === "Enter" && !shiftKey) return () => confirmSegment(editor);
  if (altKey && /^Arrow(Up|Down)$/.test(key)) return () => move(editor, key === "ArrowUp" ? -1 : 1);
  const offered = ctrlKey && !altKey && byId("suggestions").children[code.match(/^Digit(\d)$/)?.[1] - 1];
  if (offered) return () => offered.firstChild.click();
  if (!editor.completion || !editor.isAtEnd || altKey || ctrlKey || shiftKey || metaKey) return;
  if (key === "Tab") return () => editor.type(editor.nextWord || editor.completion);
  if (key === (editor.box.dir === "rtl" ? "ArrowLeft" : "ArrowRight")) return () => editor.type(editor.completion);
  if (key === "Escape") return () => editor.complete("");
}

list.addEventListener("keydown", (event) => {
  const command = event.target === active?.box && !event.isComposing && commandFor(active, event);
  if (!command) return;
  event.preventDefault();
  // A held Enter would confirm, and teach, segments that nobody has read.
  if (!(event.repeat && event.key === "Enter")) command();
});

list.addEventListener("focusin", ({ target }) => {
  const [left, editor] = [active, editorOf(target)];
  if (editor === left) return;
  active = editor;
  if (left) {
    left.row.classList.remove("active");
    left.complete("");
    saveDraft(left);
  }
  editor.row.classList.add("active");
  editor.row.append(byId("help"));
  byId("help").hidden = false;
  byId("suggestions").replaceChildren();
  byId("why").href = `${page.audit}#${encodeURIComponent(editor.segment.plain)}`;
  history.replaceState(null, "", `?at=${editor.segment.number}`);
  editor.row.scrollIntoView({ block: "nearest" });
  showControls();
  offer(editor);
});

list.addEventListener("input", ({ target }) => {
  const editor = editorOf(target);
  editor.noteTyping();
  clearTimeout(completionTimer);
  completionTimer = setTimeout(() => complete(editor), COMPLETE_AFTER_MS);
  keepLocally(editor);
});

list.addEventListener("drawn", showControls);
byId("confirm").onclick = () => confirmSegment(active);
byId("take-word").onclick = () => active.type(active.nextWord);
byId("discard").onclick = () => {
  active.box.focus();
  write(active, "/draft", { target: null });
};
for (const link of document.querySelectorAll("#download, main nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    leaveFor(link.href);
  };
}
byId("download").addEventListener("click", () => {
  const drafts = draftsElsewhere + draftsHere();
  if (drafts) toast(`The download holds ${drafts} unconfirmed draft${drafts > 1 ? "s" : ""}, as typed.`);
});
document.addEventListener("visibilitychange", () => editors.forEach(saveDraft));

for (const editor of editors) {
  const [source, typed] = JSON.parse(localStorage.getItem(keyOf(editor))) ?? [];
  if (source !== editor.segment.source) continue;
  editor.box.value = typed;
  editor.noteTyping();
  keepLocally(editor);
  saveDraft(editor);
}
editors.find(({ segment }) => segment.number === Number(page.at))?.box.focus();
