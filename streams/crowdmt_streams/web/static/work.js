// One task after another. The task and the answer so far are kept on the device until the server
// has them, so a reload or a dropped connection loses nothing.

import { api, byId, element, Refusal, toast } from "./app.js";

const PATIENCE_MS = 20000;
const LONGEST_PAUSE_MS = 15000;

const form = byId("task");
const { invitation, worker, source, target, targetName } = form.dataset;
const labels = JSON.parse(form.dataset.labels);
const draftKey = `draft/${worker}/${invitation}`;

// What the claim gave, with `value` (the answer so far) and `sending` (it was sent off).
let draft;
let isBusy = false;

// A browser may refuse storage, and then the work goes on without drafts.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
const keep = () => withStorage((storage) => storage.setItem(draftKey, JSON.stringify(draft)));

function trouble(message = "") {
  byId("trouble").textContent = message;
  byId("trouble").hidden = !message;
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const backOnline = () => new Promise((resolve) => addEventListener("online", resolve, { once: true }));

// Every call here is safe to repeat, so it is repeated until the server answers.
async function post(path, body = {}) {
  for (let wait = 1000; ; wait = Math.min(2 * wait, LONGEST_PAUSE_MS)) {
    try {
      const silence = pause(PATIENCE_MS).then(() => Promise.reject(new Refusal("", 0)));
      const answer = await Promise.race([api("POST", `/api/work/${invitation}${path}`, body), silence]);
      trouble();
      return answer;
    } catch (error) {
      if (error.status >= 400 && error.status < 500 && error.status !== 429) throw error;
      trouble(labels.offline);
      await Promise.race([pause(wait), backOnline()]);
    }
  }
}

async function busy(action) {
  if (isBusy) return;
  form.ariaBusy = isBusy = true;
  try {
    await action();
  } catch (error) {
    trouble(`${labels.failed} (${error.message})`);
  } finally {
    form.ariaBusy = isBusy = false;
  }
}

function translationFields(task, value, changed) {
  const answer = element("textarea", { rows: 4, required: true, dir: "auto", lang: target, value: value ?? "" });
  answer.setAttribute("aria-describedby", "source");
  answer.oninput = () => changed(answer.value);
  answer.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  };
  const sentence = element("p", { id: "source", className: "text sentence", dir: "auto", lang: source }, task.source);
  return [
    element("div", { className: "card" }, element("p", { className: "hint" }, labels.source), sentence),
    element("label", {}, `${labels["your-translation"]} · ${targetName}`, answer),
  ];
}

async function show() {
  const { task, page, answered, value } = draft;
  const { pay, currency } = task ?? page;
  const changed = (value) => {
    draft.value = value;
    keep();
  };
  const fields = task
    ? translationFields(task, value, changed)
    : (await import("./work-rating.js")).ratingFields(page, value, changed, { labels, source, target });
  byId("fields").replaceChildren(...fields);
  byId("answered").textContent = answered;
  byId("pay").textContent = `${Number(pay).toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 6 })} ${currency}`;
  byId("paid").hidden = !Number(pay);
  byId("skip").hidden = Boolean(page?.is_test);
  setLoading(false);
  scrollTo(0, 0);
  (form.querySelector("textarea") ?? byId("fields")).focus({ preventScroll: true });
}

function setLoading(isLoading) {
  byId("loading").hidden = !isLoading;
  form.hidden = byId("reporting").hidden = isLoading;
}

async function claim() {
  withStorage((storage) => storage.removeItem(draftKey));
  setLoading(true);
  draft = await post("/claim");
  if (!draft.stop) return show();
  if (draft.stop.reason === "new-terms") location.reload();
  else location.replace(`/work/${invitation}/account?stopped=1`);
}

const taskPath = (action) => `/tasks/${(draft.task ?? draft.page).grant}/${action}`;

async function send() {
  const { task, value } = draft;
  if (!task && !value?.every(({ score }) => score !== null)) return trouble(labels["rate-all"]);
  draft.sending = true;
  keep();
  // The first answer to arrive stands, so it cannot be changed on its way.
  byId("fields").inert = true;
  try {
    await (task ? post(taskPath("translation"), { translation: value }) : post(taskPath("ratings"), { ratings: value }));
  } finally {
    byId("fields").inert = draft.sending = false;
    keep();
  }
  toast(labels.sent);
  await claim();
}

async function skip(problem) {
  await post(taskPath("skip"), { problem });
  byId("report").reset();
  byId("reporting").open = false;
  await claim();
}

function onSubmit(target, action) {
  target.onsubmit = (event) => {
    event.preventDefault();
    busy(action);
  };
}

onSubmit(form, send);
onSubmit(byId("report"), () => skip(byId("report").elements.problem.value));
byId("skip").onclick = () => busy(skip);

history.scrollRestoration = "manual";

// A draft comes back even if its lease has run out, since a late answer is still taken.
busy(async () => {
  draft = withStorage((storage) => JSON.parse(storage.getItem(draftKey)));
  if (!draft?.value) return claim();
  await show();
  if (draft.sending) await send();
});
