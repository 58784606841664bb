// Starts a campaign from several files, which the server reads one by one.
import { api, byId, fieldsOf, sentence } from "./app.js";

async function design(form) {
  const { encoding, ...fields } = fieldsOf(form);
  const read = (id, route) =>
    Promise.all([...byId(id).files].map((file) => {
      const query = new URLSearchParams({ name: file.name, encoding });
      return api("POST", `${form.dataset.campaigns}/${route}?${query}`, file);
    }));
  const [[sources], systems, references, [qualification]] = await Promise.all([
    read("sources", "read-lines"),
    read("systems", "read-lines"),
    read("references", "read-lines"),
    read("test", "read-test"),
  ]);
  const translator = byId("now").checked ? ["now"] : [];
  if (byId("earlier").value) translator.push(`${new Date(byId("earlier").value).toISOString().slice(0, 16)}Z`);
  return {
    ...fields,
    pay: form.elements.pay.value,
    sources: sources.lines,
    systems: systems.map(({ name, lines }) => ({ name: name.replace(/(?<=.)\.txt$/i, ""), lines })),
    references: references.map(({ lines }) => lines),
    translator,
    qualification,
    questions: byId("questions").value.split("\n").filter((line) => line.trim()),
  };
}

byId("design")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.ariaBusy === "true") return;
  const [progress, fault] = form.querySelectorAll("progress, [role=alert]");
  [form.ariaBusy, progress.hidden, fault.hidden] = ["true", false, true];
  try {
    const { campaign } = await api("POST", form.dataset.campaigns, await design(form));
    location.assign(`${form.dataset.report}?${new URLSearchParams({ campaign })}`);
  } catch (error) {
    [fault.textContent, fault.hidden] = [sentence(error.message), false];
  } finally {
    [form.ariaBusy, progress.hidden] = ["false", true];
  }
});

byId("experts")?.addEventListener("answered", ({ target, detail }) => {
  target.querySelector("dl").hidden = false;
  for (const figure of target.querySelectorAll("[data-figure]")) {
    figure.textContent = detail[figure.dataset.figure]?.toFixed(2) ?? "–";
  }
});
