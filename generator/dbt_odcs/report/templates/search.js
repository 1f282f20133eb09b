const search = document.getElementById("search");
const rows = [...document.querySelectorAll("#contracts tbody tr")];
const texts = rows.map((row) => `${row.textContent} ${row.dataset.words}`.toLowerCase());
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  rows.forEach((row, index) => (row.hidden = !words.every((word) => texts[index].includes(word))));
  document.getElementById("nothing").hidden = rows.some((row) => !row.hidden);
}
// The words are kept in the address, so that Back and a copied link find them again.
function restore() {
  search.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  filter();
}
search.addEventListener("input", () => {
  filter();
  history.replaceState(null, "", `#${search.value && new URLSearchParams({ q: search.value })}`);
});
addEventListener("pageshow", restore);
addEventListener("hashchange", restore);
restore();
