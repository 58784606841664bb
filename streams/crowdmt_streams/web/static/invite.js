import "./work-recovery.js";

const form = document.getElementById("wording");
form.addEventListener("input", () => {
  const entries = [...form.querySelectorAll("[data-label]")].map((input) => [input.dataset.label, input.value]);
  form.elements.labels.value = JSON.stringify(Object.fromEntries(entries));
});
