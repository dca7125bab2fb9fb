// The table of labels, or of many classes, to search and sort. The search and the order outlast a change of run.
const ROWS_AT_A_TIME = 100;
const classOrder = { column: "score", direction: 1, search: "" };
const searchable = (text) => text.toLowerCase().replace(/[\s_-]+/g, " ").trim();

// Fills a scrolling box with the first rows, and with more whenever its end comes near.
function fillOnScroll(box, body, items, makeRow) {
  let shown = 0;
  const showMore = () => body.append(...items.slice(shown, (shown += ROWS_AT_A_TIME)).map(makeRow));
  body.replaceChildren();
  box.scrollTop = 0;
  box.onscroll = () => box.scrollTop + 2 * box.clientHeight > box.scrollHeight && showMore();
  showMore();
}

behaviours[".class-list"] = (box) => {
  const [search, status] = all(".controls > *", box.parentElement);
  const headings = all("[data-sort]", box);
  const pattern = one("tbody tr", box);
  const own = DATA.runs[chosenRun()].columns;
  const classes = [...own.rows.ranks.keys()];
  const names = classes.map((index) => searchable(DATA.classes[index]));
  const byName = new Intl.Collator(undefined, { numeric: true }).compare;
  const chosen = (column) => headings.find(({ dataset }) => dataset.sort === column && Number(dataset.run) === chosenRun());
  let sorted = chosen(classOrder.column) ?? chosen("score");

  function makeRow(index) {
    const row = pattern.cloneNode(true);
    const label = one("th a", row) ?? one("th > span", row);
    setName(label, DATA.classes[index]);
    if (label.hash) label.hash = label.hash.replace(/class-\d+/, `class-${index}`);
    for (const cell of all("[data-column]", row)) {
      const { texts, tones, ranks } = DATA.runs[cell.dataset.run].columns[cell.dataset.column];
      if (texts) cell.textContent = texts[ranks[index]];
      else if (DATA.classes[ranks[index]]) setName(cell, DATA.classes[ranks[index]]);
      else cell.replaceChildren();
      cell.className = tones?.[ranks[index]] ?? "";
    }
    return row;
  }

  function show() {
    const wanted = searchable(classOrder.search);
    const column = DATA.runs[sorted.dataset.run].columns[sorted.dataset.sort];
    const isUndefined = (index) => column?.texts[column.ranks[index]] === "–";
    const compare = (a, b) => (column ? column.ranks[a] - column.ranks[b] : byName(names[a], names[b]));
    const found = classes.filter((index) => names[index].includes(wanted));
    // An exact match comes first, an undefined value last, and of equals the larger class.
    found.sort((a, b) =>
      (names[b] === wanted) - (names[a] === wanted) ||
      isUndefined(a) - isUndefined(b) ||
      classOrder.direction * compare(a, b) ||
      own.rows.ranks[b] - own.rows.ranks[a]);
    fillOnScroll(box, one("tbody", box), found, makeRow);
    status.textContent = wanted ? `${found.length.toLocaleString("en")} found` : "Choose a heading to sort by it.";
    const direction = classOrder.direction > 0 ? "ascending" : "descending";
    for (const heading of headings) heading.ariaSort = heading === sorted ? direction : null;
  }

  for (const heading of headings) {
    heading.addEventListener("click", () => {
      classOrder.direction = heading === sorted ? -classOrder.direction : 1;
      classOrder.column = heading.dataset.sort;
      sorted = heading;
      show();
    });
  }
  search.value = classOrder.search;
  search.addEventListener("input", () => {
    classOrder.search = search.value;
    show();
  });
  show();
};

// One class's rates in each slice. A cell names its rate, and which of that rate's texts it shows.
behaviours[".by-class"] = (group) => {
  const classes = dataOf(group);
  const [CHANGE, TONE] = [4, 5];
  one("select", group).addEventListener("change", ({ target }) => {
    all("tbody tr", group).forEach((row, place) => {
      for (const cell of all("[data-cell]", row)) {
        const [rate, part] = cell.dataset.cell.split(" ").map(Number);
        const texts = classes[target.selectedIndex][place][rate];
        cell.textContent = texts[part];
        if (part === CHANGE) cell.className = texts[TONE];
      }
    });
  });
};
