// The searchable, sortable table of all classes.
(() => {
  const explorer = document.getElementById("explorer");
  if (!explorer) return;
  const MOST_ROWS = 200;
  const RECALL = 2;
  const { classes, runs } = JSON.parse(explorer.querySelector("script").textContent);
  const [search, choice, status, body] = ["input", "select", "[role=status]", "tbody"].map((part) => explorer.querySelector(part));
  const headings = [...explorer.querySelectorAll("thead th")];
  const byName = new Intl.Collator(undefined, { numeric: true }).compare;
  let sorted = RECALL, direction = 1;

  function show() {
    const { columns } = runs[choice.selectedIndex];
    const wanted = search.value.trim().toLowerCase();
    const found = [...classes.keys()].filter((index) => classes[index].toLowerCase().includes(wanted));
    const ranks = columns[sorted - 1]?.ranks;
    found.sort((a, b) => direction * (ranks ? ranks[a] - ranks[b] : byName(classes[a], classes[b])));
    body.replaceChildren();
    for (const index of found.slice(0, MOST_ROWS)) {
      const row = body.insertRow();
      Object.assign(row.insertCell(), { textContent: classes[index], className: "left" });
      for (const column of columns) row.insertCell().textContent = column.texts[column.ranks[index]];
    }
    const count = found.length.toLocaleString("en");
    status.textContent = found.length > MOST_ROWS ? `The first ${MOST_ROWS} of ${count}` : `${count} found`;
    headings.forEach((heading, index) => {
      heading.ariaSort = index !== sorted ? null : direction > 0 ? "ascending" : "descending";
    });
  }

  choice.append(...runs.map((run) => new Option(run.name)));
  headings.forEach((heading, index) => heading.addEventListener("click", () => {
    [sorted, direction] = [index, index === sorted ? -direction : 1];
    show();
  }));
  explorer.addEventListener("input", show);
  explorer.hidden = false;
  show();
})();
