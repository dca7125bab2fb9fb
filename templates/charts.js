// Plotly takes over the heatmaps and curves, for hover, zoom and switching.
// If anything here fails, the static ones simply stay.
(async () => {
  const packed = Uint8Array.from(atob(document.getElementById("plotly").textContent), (c) => c.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bundle = document.createElement("script");
  bundle.textContent = await new Response(unpacked).text();
  document.head.append(bundle);

  const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };
  const switcher = document.querySelector(".switch");
  let shown = "share";

  // Plotly reads its text as HTML of a kind, and does not decode &quot;.
  const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

  function plot(original, traces, layout) {
    const home = original.parentElement;
    const target = home.querySelector(".plotted") ?? home.appendChild(document.createElement("div"));
    target.className = "plotted";
    target.setAttribute("aria-hidden", "true");
    const { width, height } = original.getBoundingClientRect();
    const font = { family: getComputedStyle(document.body).fontFamily, size: 0.75 * rem(), color: colour("muted") };
    const hoverlabel = { bgcolor: colour("paper"), bordercolor: colour("muted"), font: { ...font, color: colour("ink") } };
    const base = { width, height, font, hoverlabel, paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false };
    // On a touch screen a drag must scroll the page.
    const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom";
    return Plotly.react(target, traces, { ...base, dragmode, ...layout }, CONFIG).then(() => home.classList.add("drawn"));
  }

  function drawHeatmap(table) {
    const rows = [...table.tBodies[0].rows];
    const cells = rows.map((row) => [...row.cells].slice(1));
    const headings = { x: [...table.tHead.rows[0].cells].slice(1), y: rows.map((row) => row.cells[0]) };
    const whole = (heading) => escaped(heading.querySelector("bdi")?.title ?? heading.textContent);
    const numbers = (cell) => cell.querySelector("small")
      ? { share: escaped(cell.firstChild.textContent), amount: escaped(cell.lastChild.textContent) }
      : null;

    const fills = [...new Set(cells.flat().map((cell) => getComputedStyle(cell).backgroundColor))];
    const text = (cell) => {
      const found = numbers(cell);
      if (!found) return `<span style="color:${colour("muted")}">·</span>`;
      const other = table.matches(".dense") ? "" : `<br><span style="font-size:85%">${found[shown === "share" ? "amount" : "share"]}</span>`;
      const first = cell.matches(".hit") ? `<b>${found[shown]}</b>` : found[shown];
      return `<span style="color:${getComputedStyle(cell).color}">${first}${other}</span>`;
    };
    const hover = (cell, y, x) => {
      const { share, amount } = numbers(cell) ?? { share: "0%", amount: "0" };
      const part = share.endsWith("%") ? share : `${share} points`;
      const rows = amount ? `<b>${amount} ${table.dataset.unit}</b>, ` : "";
      return `True: ${whole(headings.y[y])}<br>Predicted: ${whole(headings.x[x])}<br>${rows}${part} of the class`;
    };
    const trace = {
      type: "heatmap", showscale: false, xgap: 2, ygap: 2, zmin: 0, zmax: fills.length,
      z: cells.map((row) => row.map((cell) => fills.indexOf(getComputedStyle(cell).backgroundColor))),
      colorscale: [...fills, fills[0]].map((fill, index) => [index / fills.length, fill]),
      text: cells.map((row) => row.map(text)), texttemplate: "%{text}",
      textfont: { size: parseFloat(getComputedStyle(cells[0][0]).fontSize) },
      customdata: cells.map((row, y) => row.map((cell, x) => hover(cell, y, x))),
      hovertemplate: "%{customdata}<extra></extra>",
    };

    const outer = table.getBoundingClientRect(), inner = cells[0][0].getBoundingClientRect();
    const slanted = Boolean(table.querySelector(".slanted"));
    // Positions with names for ticks, so that plotly never takes a class for a number or a date.
    const axis = (name) => ({
      tickvals: headings[name].map((_, index) => index), ticktext: headings[name].map((cell) => escaped(cell.textContent)),
      ticks: "", showgrid: false, zeroline: false, automargin: false,
    });
    const corner = {
      text: "<b>Predicted →<br>True ↓</b>", align: "right", showarrow: false, borderpad: 0,
      xref: "paper", yref: "paper", x: 0, y: 1, xanchor: "right", yanchor: "bottom", xshift: -4,
    };
    const margin = { l: inner.left - outer.left, t: inner.top - outer.top, r: slanted ? rem() : 0, b: 0 };
    const outline = (_, at) => ({ type: "rect", x0: at - 0.48, x1: at + 0.48, y0: at - 0.48, y1: at + 0.48, line: { color: colour("muted"), width: 1 } });
    return plot(table, [trace], {
      margin, width: outer.width + margin.r,
      xaxis: { ...axis("x"), side: "top", tickangle: slanted ? -60 : 0, tickfont: { size: 0.6875 * rem() } },
      yaxis: { ...axis("y"), autorange: "reversed", ticklabelstandoff: 4, tickfont: { color: colour("ink") } },
      annotations: [corner],
      shapes: rows.map(outline),
    });
  }

  function drawCurve(svg) {
    const chart = JSON.parse(svg.nextElementSibling.textContent);
    const xFormat = chart.x_is_rate ? ".1%" : ".4~g";
    const traces = chart.lines.toReversed().flatMap((line) => {
      const color = colour(line.tone === "inconclusive" ? "muted" : line.tone);
      const shared = { meta: [line.name, chart.y_title].map(escaped), cliponaxis: false, hovertemplate: `<b>%{meta[0]}</b><br>${chart.x_title}: %{x:${xFormat}}<br>%{meta[1]}: %{y:.1%}<extra></extra>` };
      const marker = { size: 7, color: line.dots.map((dot) => (dot[2] ? color : colour("paper"))), line: { color, width: 1.5 } };
      return [
        { ...shared, mode: "lines", x: line.x, y: line.y, line: { color, dash: line.dash, width: 2 } },
        { ...shared, mode: "markers", x: line.dots.map((dot) => dot[0]), y: line.dots.map((dot) => dot[1]), marker },
      ];
    });
    const axis = (text, [start, end], tickformat) => ({
      title: { text, standoff: 6, font: { size: 0.75 * rem() } }, tickformat, tickangle: 0, gridcolor: colour("rule"), zeroline: false,
      range: [start - 0.02 * (end - start), end + 0.02 * (end - start)], tick0: start, dtick: (end - start) / 4,
    });
    const diagonal = { type: "line", layer: "below", x0: 0, y0: 0, x1: 1, y1: 1, line: { color: colour("soft"), width: 1 } };
    return plot(svg, traces, {
      margin: { l: 3.4 * rem(), r: rem(), t: 4, b: 2.6 * rem() },
      xaxis: axis(chart.x_title, chart.x_axis, chart.x_is_rate ? ".0%" : ".3~g"),
      yaxis: axis(escaped(chart.y_title), [0, 1], ".0%"),
      shapes: chart.diagonal ? [diagonal] : [],
    });
  }

  async function drawAll() {
    for (const original of document.querySelectorAll(".heatmap, .curve")) {
      if (original.closest("details:not([open])")) continue;
      await (original.matches(".curve") ? drawCurve : drawHeatmap)(original);
      await new Promise(setTimeout); // so that the page answers while many are drawn
    }
  }

  switcher.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    shown = target.value;
    for (const button of switcher.querySelectorAll("button")) button.ariaPressed = button === target;
    drawAll();
  });
  let resizing;
  addEventListener("resize", () => {
    clearTimeout(resizing);
    resizing = setTimeout(drawAll, 150);
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  document.querySelector("#confusion details")?.addEventListener("toggle", drawAll);
  await drawAll();
  switcher.hidden = false;
})();
