// The heatmaps' switch, their tooltip, and moving between their cells with the arrow keys.
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const tooltip = Object.assign(document.createElement("div"), { className: "tooltip", hidden: true });
document.body.append(tooltip);

const columnOf = (cell) => cell.closest("table").tHead.rows[0].cells[cell.cellIndex];

function describe(cell) {
  const { amounts, changes, sides } = cell.closest(".heatmaps").dataset;
  const [down, across] = sides.split(",");
  const name = (heading) => one("bdi", heading)?.title ?? heading.textContent;
  const [share, amount, change] = ["share", "amount", "change"].map((kind) => one(`:scope > .${kind}`, cell)?.textContent);
  tooltip.textContent = [
    `${down}: ${name(cell.parentElement.cells[0])}`,
    `${across}: ${name(columnOf(cell))}`,
    `${amounts[0].toUpperCase()}${amounts.slice(1)}: ${amount ?? 0}, or ${share ?? "0%"}`,
    ...(change ? [`Change in ${changes}: ${change}`] : []),
  ].join("\n");
  tooltip.hidden = false;
  const { left, top, bottom } = cell.getBoundingClientRect();
  const fitsBelow = bottom + tooltip.offsetHeight + 8 < innerHeight;
  tooltip.style.left = `${Math.max(0, Math.min(left, document.documentElement.clientWidth - tooltip.offsetWidth - 8))}px`;
  tooltip.style.top = `${fitsBelow ? bottom + 4 : top - tooltip.offsetHeight - 4}px`;
}

const hideTooltip = () => (tooltip.hidden = true);
addEventListener("keydown", ({ key }) => key === "Escape" && hideTooltip());
addEventListener("scroll", () => {
  const cell = one(".heatmap td:focus-visible, .heatmap td:hover");
  if (cell && !tooltip.hidden) describe(cell);
  else hideTooltip();
}, { passive: true });

behaviours[".heatmap"] = (table) => {
  // Tab stops at one cell of a heatmap, and the arrows move on from there.
  all("tbody td", table).forEach((cell, place) => (cell.tabIndex = place ? -1 : 0));
  table.parentElement.removeAttribute("tabindex");
  table.addEventListener("focusin", ({ target }) => {
    one("[tabindex='0']", table).tabIndex = -1;
    target.tabIndex = 0;
  });
  for (const kind of ["mouseover", "focusin"]) {
    table.addEventListener(kind, ({ target }) => (target.closest("td") ? describe(target.closest("td")) : hideTooltip()));
  }
  for (const kind of ["mouseleave", "focusout"]) table.addEventListener(kind, hideTooltip);
  table.addEventListener("keydown", (event) => {
    const cell = event.target;
    if (event.key === "Enter" || event.key === " ") cell.click();
    else if (event.key in MOVES) {
      const [down, across] = MOVES[event.key];
      const next = table.rows[cell.parentElement.rowIndex + down]?.cells[cell.cellIndex + across];
      if (next?.matches("td")) next.focus();
    } else return;
    event.preventDefault();
  });
};

behaviours[".switch"] = (group) => {
  const shown = document.documentElement.dataset;
  function show(kind) {
    shown.cells = kind;
    for (const button of all("button", group)) button.ariaPressed = button.value === kind;
  }
  group.addEventListener("click", ({ target }) => target.value && show(target.value));
  show(shown.cells ?? "share");
};
