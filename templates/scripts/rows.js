// One list of example rows serves cells, classes, slices and findings. `rows` in the state chooses them.
const selection = () => (/^[a-z]+(-\d+)+$/.test(state().rows) ? state().rows : "all");
const written = (labels) => labels.map((code) => DATA.classes[code]).join(", ") || DATA.classes.at(-1);
const inFigures = (number) => number.toLocaleString("en");

function showCell(cell, [text, image, problem], name) {
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  if (image) cell.append(create("img", { src: image, alt: text || name }));
  else if (problem) cell.append(create("span", { className: "placeholder", title: text, textContent: problem }));
  else cell.append(create("bdi", { textContent: text }));
}

// Says how many of a selection's rows the page holds. The count of a small selection may be unknown.
function statusOf(held, count) {
  if (count === undefined) return "uncounted";
  if (count === 0) return "none";
  return held < count ? "some" : "every";
}

behaviours[".row-list"] = (list) => {
  const [search, box, pattern] = ["input", ".scroll", "tbody tr"].map((part) => one(part, list));
  const tabs = all(".tabs button", list);
  let kind, shownFor;

  function makeRow([index]) {
    const row = pattern.cloneNode(true), example = DATA.rows[index];
    setName(one("code", row), example.name);
    setName(one(".truth", row), written(example.truth));
    all(".shown", row).forEach((cell, place) => showCell(cell, example.cells[place], example.name));
    for (const cell of all("[data-run]", row)) {
      const { answers, confidence } = DATA.runs[cell.dataset.run].rows;
      const isWrong = String(answers[index]) !== String(example.truth);
      setName(one("bdi", cell), written(answers[index]));
      cell.firstElementChild.className = isWrong ? "worse" : "";
      cell.firstElementChild.firstChild.textContent = isWrong ? "× " : "";
      cell.lastElementChild.textContent = confidence[index];
    }
    return row;
  }

  function keysOf([index, ...cells]) {
    const ofCells = cells.flatMap(([truth, called]) => [`class-${truth}`, `called-${called}`, `cell-${truth}-${called}`]);
    return ["all", ...ofCells, ...(DATA.rows[index].keys ?? [])];
  }

  function wordsOf([index], own) {
    const { name, cells = [], truth } = DATA.rows[index];
    return searchable([name, written(truth), written(own.answers[index]), ...cells.map(([text]) => text)].join(" "));
  }

  function showTitle(key) {
    const [type, ...places] = key.split("-");
    for (const title of all("[data-title]", list)) title.hidden = title.dataset.title !== type;
    for (const slot of all("h3 [data-slot]", list)) {
      setName(slot, (slot.dataset.slot === "name" ? DATA.selections[key] : DATA.classes[places[slot.dataset.slot]]) ?? "");
    }
    one("h3 a", list).hidden = type === "all";
  }

  function show() {
    const own = DATA.runs[chosenRun()].rows, key = selection();
    const held = own.kinds.map((rows) => rows.filter((row) => keysOf(row).includes(key)));
    const counts = own.counts[key] ?? (own.is_complete ? tabs.map(() => 0) : null);
    // Open on the run's own mistakes, and on the fixed rows only if it has none here.
    if (shownFor !== key) [shownFor, kind] = [key, [0, 2, 1].find((place) => held[place]?.length) ?? 0];
    const wanted = searchable(search.value);
    const found = held[kind].filter((row) => wordsOf(row, own).includes(wanted));

    showTitle(key);
    tabs.forEach((tab, place) => {
      tab.ariaPressed = place === kind;
      tab.lastElementChild.textContent = counts ? inFigures(counts[place]) : "";
    });
    fillOnScroll(box, one("tbody", box), found, makeRow);
    const statuses = [statusOf(held[kind].length, counts?.[kind]), wanted && "found"];
    for (const part of all("[data-status]", list)) part.hidden = !statuses.includes(part.dataset.status);
    const numbers = { held: held[kind].length, count: counts?.[kind] ?? 0, matches: found.length };
    for (const slot of all(".foot [data-slot]", list)) slot.textContent = inFigures(numbers[slot.dataset.slot]);
  }

  for (const tab of tabs) {
    tab.addEventListener("click", () => {
      kind = Number(tab.value);
      show();
    });
  }
  search.addEventListener("input", show);
  list.show = show;
};

// The diagonal holds no mistakes, and "(rest)" those of many classes, so both stand for their row.
function keyOfCell(cell) {
  const [truth, called] = [cell.parentElement.dataset.class, columnOf(cell).dataset.class];
  return called === undefined || called === truth ? `class-${truth}` : `cell-${truth}-${called}`;
}

document.addEventListener("click", ({ target }) => {
  const cell = target.closest(".heatmap td");
  if (!cell || !one(".row-list")) return;
  go({ rows: keyOfCell(cell), run: PAGE.runs[cell.closest("table").dataset.run] });
  addEventListener("hashchange", () => one(".row-list .tabs").scrollIntoView({ block: "nearest", behavior: "smooth" }), { once: true });
});

followers.push(() => {
  one(".row-list")?.show();
  for (const cell of all(".heatmap td")) {
    const isChosen = keyOfCell(cell) === selection() && columnOf(cell).dataset.class !== undefined;
    cell.toggleAttribute("data-chosen", isChosen);
  }
});
