// What every page shares. Users' text only ever goes in by textContent, or escaped by the server.
//
// <form data-api="POST /api/...">  sends its fields to the JSON API, then reloads the page.
//   Checkboxes go as booleans, number inputs as numbers, empty fields as null; a field with
//   data-json is parsed, and one with data-list is gathered into a list. With a file input, the
//   file is the body and the other fields go in the query.
//   data-then="/path/{field}" goes there instead, filled from the answer; "stay" does neither.
//   data-done="Saved." is then shown; data-confirm="Sure?" asks first. The form also fires
//   "answered", with the answer as its detail. data-offline replaces the message for no answer.
// <div data-live="/p/...">  is replaced whenever the server pushes it.
// <button data-copy="#id">  copies that field.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// A status of 0 means that no answer came. XMLHttpRequest, since fetch tells no upload progress.
export function api(method, url, body, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const isFile = body instanceof Blob;
    request.open(method, url);
    request.responseType = "json";
    request.setRequestHeader("X-Crowdmt-Page", "1");
    request.setRequestHeader("Content-Type", isFile ? "application/octet-stream" : "application/json");
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () => {
      const { status, response } = request;
      if (status >= 200 && status < 300) return resolve(response);
      const silence = { 0: "The server cannot be reached. Try again.", 413: "That is too large." };
      reject(new Refusal(response?.error ?? silence[status] ?? `The server failed (${status}).`, status));
    };
    request.send(isFile || body === undefined ? body : JSON.stringify(body));
  });
}

// A message may begin with a file's name, which stays as it is.
export const sentence = (message) => message.replace(/^[a-z](?=[a-z]*[ ,])/, (letter) => letter.toUpperCase());

// crypto.randomUUID is missing on plain HTTP.
export const freshId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

let toastTimer;
export function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.textContent = ""), Math.max(6000, 100 * message.length));
}

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function fieldsOf(form, submitter) {
  const fields = {};
  for (const input of form.elements) {
    const { name, type, value, checked, dataset } = input;
    const isOtherButton = input.matches("button") && input !== submitter;
    if (!name || input.disabled || type === "file" || isOtherButton) continue;
    if (type === "radio" && !checked) continue;
    const isNumber = type === "number" || type === "range";
    const given = value === "" ? null : "json" in dataset ? JSON.parse(value) : isNumber ? Number(value) : value;
    if ("list" in dataset) (fields[name] ??= []).push(...(type === "checkbox" && !checked ? [] : [given]));
    else fields[name] = type === "checkbox" ? checked : given;
  }
  return fields;
}

function send(form, submitter, progress) {
  const [method, path] = (submitter?.dataset.api ?? form.dataset.api).split(" ");
  const fields = fieldsOf(form, submitter);
  const file = form.querySelector("input[type=file]")?.files[0];
  if (!file) return api(method, path, method === "GET" ? undefined : fields);
  const url = new URL(path, location);
  for (const [name, value] of Object.entries({ ...fields, name: file.name })) {
    if (value !== null) url.searchParams.set(name, value);
  }
  form.append(progress);
  return api(method, url, file, (share) => (share < 1 ? (progress.value = share) : progress.removeAttribute("value")));
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.dataset.api) return;
  event.preventDefault();
  const options = { ...form.dataset, ...submitter?.dataset };
  if (form.ariaBusy === "true" || (options.confirm && !confirm(options.confirm))) return;
  const progress = element("progress", { ariaLabel: "Progress" });
  form.querySelector(":scope > .notice.bad")?.remove();
  form.ariaBusy = "true";
  try {
    const answer = await send(form, submitter, progress);
    const fill = (text, escape = String) => text.replace(/{(\w+)}/g, (_, name) => escape(answer[name]));
    form.dispatchEvent(new CustomEvent("answered", { detail: answer, bubbles: true }));
    if (options.then === "stay") return options.done && toast(fill(options.done));
    if (options.done) sessionStorage.toast = fill(options.done);
    if (options.then) location.assign(fill(options.then, encodeURIComponent));
    else location.reload();
  } catch (error) {
    const cause = (error.status === 0 && options.offline) || error.message;
    const message = sentence(cause);
    if (!form.isConnected) toast(message);
    form.append(element("p", { className: "notice bad", role: "alert", textContent: message }));
  } finally {
    form.ariaBusy = "false";
    progress.remove();
  }
});

document.addEventListener("click", ({ target }) => {
  const field = target.dataset?.copy && document.querySelector(target.dataset.copy);
  if (!field) return;
  field.select();
  navigator.clipboard?.writeText(field.value).then(() => toast(target.dataset.done ?? "Copied."));
});

// A live part keeps its open details, and the focus, where they have ids.
function replace(part, html) {
  const opened = [...part.querySelectorAll("details[open][id]")].map((each) => each.id);
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  part.innerHTML = html;
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function follow(part) {
  const source = new EventSource(part.dataset.live);
  let warning;
  source.onmessage = (event) => replace(part, JSON.parse(event.data));
  source.onopen = () => {
    clearTimeout(warning);
    warning = undefined;
    part.classList.remove("stale");
  };
  source.onerror = () => {
    warning ??= setTimeout(() => part.classList.add("stale"), 2000);
    // A browser gives up for good after an error status, such as a proxy's while we restart.
    if (source.readyState === EventSource.CLOSED) setTimeout(() => follow(part), 3000);
  };
}

document.querySelectorAll("[data-live]").forEach(follow);
if (sessionStorage.toast) toast(sessionStorage.toast);
delete sessionStorage.toast;
