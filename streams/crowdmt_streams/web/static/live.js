// The server sends each live part whole, already escaped, whenever it changes.
for (const part of document.querySelectorAll("[data-live]")) {
  new EventSource(part.dataset.live).onmessage = (event) => {
    part.innerHTML = JSON.parse(event.data);
  };
}
