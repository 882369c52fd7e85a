// Narrows the list of names, whose items are in the order of ROWS. The address keeps the filters.
"use strict";

const filters = document.querySelector(".filters");
const items = document.querySelectorAll(".names li");

function narrow() {
  const { q, kind, vendor, release } = filters.elements;
  const matching = q.value.trim() ? new Set(matches(q.value)) : null;
  const position = Number(release.selectedOptions[0]?.dataset.position);
  let count = 0;
  items.forEach((item, at) => {
    const row = ROWS[at];
    const passes =
      (!matching || matching.has(row)) &&
      (!kind.value || row.kind === kind.value) &&
      (!vendor.value || row.vendor === vendor.value) &&
      (!release.value || row.releases.some(([first, last]) => first <= position && position <= last));
    item.hidden = !passes;
    if (passes) count++;
  });
  for (const section of document.querySelectorAll("main section")) section.hidden = !section.querySelector("li:not([hidden])");
  document.querySelector("output").value = `${count.toLocaleString("en")} ${count === 1 ? "name" : "names"}`;
}

for (const [name, value] of new URLSearchParams(location.search)) {
  const filter = filters.elements.namedItem(name);
  if (filter) filter.value = value;
}
filters.addEventListener("input", () => {
  narrow();
  history.replaceState(null, "", `?${new URLSearchParams([...new FormData(filters)].filter(([, value]) => value))}`);
});
filters.addEventListener("submit", (event) => event.preventDefault());
filters.hidden = false;
narrow();
