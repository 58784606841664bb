// The lead's pages: uploads with a preview and progress, and secrets that are shown once.
import { api, byId, element, fieldsOf, freshId } from "./app.js";

const PREVIEW_UNASKED_BYTES = 20e6;
const count = (number) => number.toLocaleString("en");
const notice = (text, kind = "") => element("p", { className: `notice ${kind}`, dir: "auto" }, text);

// Reloading the page would lose what was just shown, so one part is fetched again.
async function refresh(id) {
  const html = await (await fetch(location.pathname)).text();
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(id);
  if (fresh) byId(id).replaceWith(fresh);
}

// Shows only the fields whose data-for lists the choice, and sends only those.
function followChoice(form, name) {
  const update = () => {
    for (const part of form.querySelectorAll("[data-for]")) {
      part.hidden = !part.dataset.for.split(" ").includes(form.elements[name].value);
      for (const field of part.querySelectorAll("input, select")) field.disabled = part.hidden;
    }
  };
  form.addEventListener("change", update);
  update();
}

// The readers' messages name the command line's options.
function inPageWords(message) {
  return message
    .replace(/--column (\w+)=(\w+)/g, (_, field, value) => {
      const box = { target: "translation", sentence_id: "id" }[field] ?? field;
      return `${value === "NAME" ? "a header" : value} under “${box[0].toUpperCase()}${box.slice(1)} column”`;
    })
    .replaceAll("give --no-split", "choose “Keep each line whole”")
    .replaceAll("--encoding", "“Encoding”");
}

function remarks({ skipped, remarks }) {
  const left = Object.entries(skipped).map(([cause, rows]) => `Skipped ${count(rows)}: ${cause}.`);
  return [...left, ...remarks.map(inPageWords)].map((text) => notice(text, "warn"));
}

function previewTable({ columns, rows }, { source, target }) {
  const cell = (text, column) =>
    element("td", { className: "text", dir: "auto", lang: { source, translation: target }[columns[column]] ?? "" }, text);
  const heads = columns.map((name) => element("th", {}, name[0].toUpperCase() + name.slice(1)));
  return element(
    "table",
    { className: "even" },
    element("thead", {}, element("tr", {}, ...heads)),
    element("tbody", {}, ...rows.map((row) => element("tr", {}, ...row.map(cell)))),
  );
}

function setUpUploads(form) {
  const outcome = byId("outcome");
  const chosenFiles = () => [byId("file"), byId("second")].map((input) => !input.disabled && input.files[0]);
  let latest;

  async function send(isImport) {
    const [file, second] = chosenFiles();
    const { kind, ...options } = fieldsOf(form);
    const ticket = (latest = freshId());
    const query = { ...options, name: file.name, ...(second && { second_name: second.name, second_at: file.size }) };
    const given = Object.entries({ ...query, ...(isImport && { ticket }) }).filter(([, value]) => value !== null);
    const url = `${form.dataset.uploads}/uploads/${kind}${isImport ? "" : "/preview"}?${new URLSearchParams(given)}`;
    const [step, bar] = [element("span"), element("progress")];
    const show = (text, share) => {
      step.textContent = text;
      if (share < 1) bar.value = share;
      else bar.removeAttribute("value");
    };
    const ask = async () => {
      const now = await api("GET", `${form.dataset.uploads}/upload-progress?ticket=${ticket}`).catch(() => null);
      if (now) show(now.total || !now.done ? now.step : `${now.step}: ${count(now.done)} rows`, now.done / now.total);
    };
    outcome.replaceChildren(element("label", {}, step, bar));
    show("Sending", 0);
    const asking = isImport && setInterval(ask, 700);
    form.ariaBusy = String(isImport);
    try {
      const body = second ? new Blob([file, second]) : file;
      const answer = await api("POST", url, body, (share) => show(share < 1 ? "Sending" : "Reading", share));
      if (isImport) {
        const said = answer.repeat ? "was imported before, so nothing changed" : `gave ${count(answer.rows)} ${answer.things}`;
        outcome.replaceChildren(notice(`${file.name} ${said}.`), ...remarks(answer));
        if (kind === "pool") outcome.append(element("a", { href: "collect" }, "Next: set pay, and choose what to translate"));
        byId("file").value = byId("second").value = "";
        refresh("history");
      } else if (ticket === latest) {
        const size = `${answer.whole ? "" : "at least "}${count(answer.read)}`;
        const hint = element("p", { className: "hint" }, `Rows to import: ${size}. Nothing is imported yet.`);
        outcome.replaceChildren(previewTable(answer, form.dataset), hint, ...remarks(answer));
      }
    } catch (error) {
      if (!isImport && ticket !== latest) return;
      outcome.replaceChildren(notice(inPageWords(error.message), "bad"));
      if (error.message.includes("--")) byId("reading").open = true;
    } finally {
      clearInterval(asking);
      if (isImport) form.ariaBusy = "false";
    }
  }

  followChoice(form, "kind");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (form.ariaBusy !== "true") send(event.submitter.value === "import");
  });
  form.addEventListener("change", () => {
    const [file] = chosenFiles();
    if (form.ariaBusy === "true") return;
    if (file && file.size <= PREVIEW_UNASKED_BYTES) send(false);
    else outcome.replaceChildren();
  });
}

function showSecrets({ detail }) {
  for (const [name, value] of Object.entries(detail)) byId(`made-${name}`)?.setAttribute("value", value);
  byId("made").hidden = false;
  byId("made-link").select();
  if (byId("keys")) refresh("keys");
}

// A memory's format would show rejected answers as good translations, with no worker or status.
function offerFormats({ elements: { content, format } }) {
  const tables = ["xlsx", "csv", "tsv", "jsonl"];
  const update = () => {
    for (const option of format.options) option.disabled = content.value === "answers" && !tables.includes(option.value);
    if (format.selectedOptions[0].disabled) format.value = tables[0];
  };
  content.addEventListener("change", update);
  update();
}

if (byId("upload")) setUpUploads(byId("upload"));
if (byId("export")) {
  offerFormats(byId("export"));
  followChoice(byId("export"), "content");
}
for (const id of ["new-key", "recovery"]) byId(id)?.addEventListener("answered", showSecrets);
// A bonus that was refused has used its token, so a changed one needs another.
for (const token of document.querySelectorAll("[data-token]")) {
  token.form.addEventListener("input", () => (token.value = freshId()));
}
