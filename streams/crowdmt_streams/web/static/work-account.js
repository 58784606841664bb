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
