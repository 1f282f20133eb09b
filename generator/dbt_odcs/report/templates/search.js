const search = document.getElementById("search");
const rows = [...document.querySelectorAll("#contracts tbody tr")];
const texts = rows.map((row) => `${row.textContent} ${row.dataset.words}`.toLowerCase());
const columns = rows.map((row) =>
  JSON.parse(row.dataset.columns).flatMap(([names, listed]) =>
    listed.map(([path, anchor, words]) => {
      const paths = [path.toLowerCase(), path.toLowerCase().replaceAll("[]", "")];
      return { path, anchor, names, paths, words: `${paths.join(" ")} ${words}` };
    }),
  ),
);
const MOST_COLUMNS = 6;

// A word may name a column with its table, as in `orders.revenue_usd`.
function matches(column, word) {
  const isQualified = (name) =>
    word.startsWith(`${name}.`) && column.paths.some((path) => path.startsWith(word.slice(name.length + 1)));
  return column.words.includes(word) || column.names.some(isQualified);
}

function showColumns(row, found) {
  const links = found.slice(0, MOST_COLUMNS).map((column) => {
    const href = `${row.querySelector("a").getAttribute("href")}#${encodeURIComponent(column.anchor)}`;
    return Object.assign(document.createElement("a"), { href, textContent: column.path, dir: "auto" });
  });
  const rest = found.length > MOST_COLUMNS ? [`and ${found.length - MOST_COLUMNS} more`] : [];
  row.querySelector(".matches").replaceChildren(...links, ...rest);
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  rows.forEach((row, index) => {
    const rest = words.filter((word) => !texts[index].includes(word));
    row.hidden = !rest.every((word) => columns[index].some((column) => matches(column, word)));
    const wanted = rest.length ? rest : words;
    const withAll = columns[index].filter((column) => wanted.length && wanted.every((word) => matches(column, word)));
    const withAny = columns[index].filter((column) => rest.some((word) => matches(column, word)));
    showColumns(row, row.hidden ? [] : withAll.length ? withAll : withAny);
  });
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
