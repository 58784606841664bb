import "./work-recovery.js";

// The next person at a shared phone finds nothing of this worker's.
document.getElementById("sign-out").addEventListener("answered", ({ target }) => {
  const note = document.getElementById("signed-out");
  note.hidden = false;
  document.querySelector("main").replaceChildren(note);
  document.querySelector("nav").remove();
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(`draft/${target.dataset.worker}/`)) localStorage.removeItem(key);
  }
});

// A worker who has begun to use the page is not taken away from it.
if (document.getElementById("retrying")) {
  const retry = setTimeout(() => document.getElementById("more")?.click(), 60000);
  document.querySelector("main").addEventListener("focusin", ({ target }) => {
    if (!target.form) return;
    clearTimeout(retry);
    document.getElementById("retrying")?.remove();
  });
}
