// Shows the link that the form #recovery has made.
document.getElementById("recovery").addEventListener("answered", ({ detail }) => {
  const field = document.getElementById("link");
  field.value = detail.link;
  field.parentElement.hidden = false;
  field.select();
});
