// From a translation to a phrase, its phrase pairs, the sentences behind one, and their links.
import { api, byId, element, freshId, sentence, toast } from "./app.js";
import { alignmentGrid, folded } from "./grid.js";
import { direction, inUnits, wrapped, written } from "./texts.js";

const PAIRS_SHOWN = 10;
const MAX_CELLS = 40_000;
const BASES = {
  known: "This whole sentence was learned, so it comes back as it is. Its links only affect other sentences.",
  learned: "The ways in which these words were translated in the training sentences, and how often.",
  relative: "This word was never seen, so it took the translation of a word that begins the same way.",
  cognate: "This word was never seen, so it became a word that is spelled much the same.",
  copied: "This was copied: it is a name, a number, a placeholder or a word that was never seen.",
  glossary: "The glossary gives this translation.",
};
const ORIGINS = { corpus: "Imported", crowd: "From the crowd", lead: "Chosen by the lead", edit: "Post-edit" };

const page = byId("ask").dataset;
const post = (route, body) => api("POST", `${page.project}/${route}`, body);
const alignmentUrl = (id) => `${page.project}/pairs/${id}/alignment`;
let asked;
let shown;
let grid;
let traced;
let actions = Promise.resolve();

// One at a time, so that a slow answer never replaces a later one.
function act(action) {
  actions = actions.then(async () => {
    byId("fault").hidden = true;
    try {
      await action();
    } catch (error) {
      Object.assign(byId("fault"), { textContent: sentence(error.message), hidden: false }).scrollIntoView({ block: "nearest" });
    }
  });
}

function pick(button, among) {
  for (const other of among.querySelectorAll("[aria-current]")) other.ariaCurrent = null;
  button.ariaCurrent = "true";
}

function hide(...ids) {
  for (const part of ids.map(byId)) if (part) part.hidden = true;
}

// A span rather than a button, which would neither wrap nor take part in the text's direction.
function phraseButton(text, phrase) {
  if (!text) return "";
  const button = element("span", { role: "button", tabIndex: 0, title: phrase.source, className: phrase.basis }, text);
  button.onclick = () => act(() => showPhrase(phrase, button));
  button.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    button.click();
  };
  return button;
}

async function translate() {
  const { text, phrases } =
    page.role === "reader"
      ? { text: (await post("translate", { texts: [asked] })).translations[0], phrases: [] }
      : await post("explain", { text: asked, pairs_per_phrase: PAIRS_SHOWN });
  const spans = inUnits(text, phrases.map(({ start, end }) => [start, end]));
  byId("output").dir = direction(text);
  byId("output").replaceChildren(...wrapped(text, spans, (part, index) => phraseButton(part, phrases[index])));
  const leftOut = phrases.filter(({ target }) => !target);
  byId("left-out").hidden = !leftOut.length;
  byId("left-out").lastChild.replaceChildren(...leftOut.flatMap((phrase) => [phraseButton(phrase.source, phrase), " "]));
  hide("waiting", "before", "phrase");
  return text;
}

function listed(list, onPick, ...content) {
  const button = element("button", {}, ...content);
  button.onclick = () => {
    pick(button, list);
    act(onPick);
  };
  list.append(element("li", {}, button));
  return button;
}

async function showPhrase(phrase, button) {
  const choices = await post("choices", { text: phrase.source, pairs_per_phrase: PAIRS_SHOWN });
  const same = choices.find(({ target }) => folded(target) === folded(phrase.target));
  const used = { ...same, target: phrase.target, pairs: phrase.pairs };
  pick(button, byId("output").parentNode);
  byId("phrase-source").textContent = phrase.source;
  byId("basis").textContent = BASES[phrase.basis];
  byId("choices").replaceChildren();
  const buttons = [used, ...choices.filter((choice) => choice !== same)].map((choice) => {
    const label = element("span", { className: "row" }, written(choice.target || "(nothing)", page.target));
    if (choice === used) label.append(element("span", { className: "badge" }, "Used"));
    const times = choice.count === 1 ? "once" : `${choice.count} times`;
    const figures = choice.count ? `${Math.round(100 * choice.probability)}% · seen ${times}` : "";
    label.append(element("span", { className: "spacer" }), element("span", { className: "hint" }, figures));
    const open = () => {
      showPairs(choice);
      byId("pairs-heading").focus();
    };
    return listed(byId("choices"), open, label);
  });
  pick(buttons[0], byId("choices"));
  showPairs(used);
  byId("phrase").hidden = false;
  buttons[0].focus();
}

function showPairs({ pairs, target }) {
  traced = { source: byId("phrase-source").textContent, target };
  hide("alignment");
  byId("pairs-hint").textContent = pairs.length ? "Choose a sentence to see how its words are linked." : "No training sentence is behind this.";
  byId("pairs").replaceChildren();
  for (const { id, source, target, origin } of pairs) {
    const note = element("span", { className: "hint" }, `${ORIGINS[origin]} · ${id}`);
    listed(byId("pairs"), () => showAlignment(id), written(source, page.source), written(target, page.target), note);
  }
}

async function showAlignment(id) {
  shown = await api("GET", alignmentUrl(id));
  if (shown.source_words.length * shown.target_words.length > MAX_CELLS) {
    throw new Error(`This pair is too long for a grid. The command “crowdmt alignment ${id}” shows and sets its links.`);
  }
  grid = alignmentGrid(shown, traced, page, () => (byId("save").disabled = false));
  byId("grid").replaceChildren(grid.table);
  byId("save").disabled = true;
  byId("undo").hidden = byId("corrected").hidden = !shown.correction;
  byId("forget").hidden = !(shown.pair.origin === "edit" || (shown.pair.origin === "corpus" && page.role === "admin"));
  byId("outcome").replaceChildren();
  byId("alignment").hidden = false;
  grid.focus();
}

async function retranslate() {
  const before = byId("output").textContent;
  const after = await translate();
  byId("before").hidden = before === after;
  byId("before").lastChild.textContent = before;
  return before === after ? ["The translation is the same as before."] : ["The translation is now: ", written(after, page.target)];
}

async function showChange(done) {
  const outcome = await retranslate();
  await showAlignment(shown.pair.id);
  byId("outcome").append(`${done} `, ...outcome);
}

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  act(async () => {
    asked = byId("text").value;
    await translate();
    hide("alignment");
  });
};
byId("text").onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) byId("ask").requestSubmit();
};

if (page.role !== "reader") {
  byId("save").onclick = () =>
    act(async () => {
      if (byId("save").disabled) return;
      await api("PUT", alignmentUrl(shown.pair.id), { links: grid.links(), id: freshId() });
      await showChange("Saved.");
    });
  byId("undo").onclick = () => {
    const id = shown.correction;
    act(() => post("undo", { id }).then(() => showChange("Undone.")));
  };
  byId("forget").onclick = () =>
    confirm("Forget all that was learned from this sentence? This cannot be undone.") &&
    act(async () => {
      await post("undo", { id: shown.pair.id });
      await retranslate();
      hide("alignment");
      toast("Forgotten.");
    });
}

// The desk passes a segment after the #, which is never sent to a server or its proxy.
const passed = new URLSearchParams(`text=${location.hash.slice(1)}`).get("text");
if (passed && passed !== "main") {
  byId("text").value = passed;
  byId("ask").requestSubmit();
}
