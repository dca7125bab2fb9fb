// Plotly draws what a table cannot: charts, and the whole matrix of many classes.
// It is unpacked on first use, and if that fails the static drawings simply stay.
const PLOT_CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, responsive: true };
let plotlyLoaded;

async function loadPlotly() {
  const packed = Uint8Array.from(atob(one("#plotly").textContent), (letter) => letter.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const script = document.createElement("script");
  script.textContent = await new Response(unpacked).text();
  document.head.append(script);
}

// Plotly reads its text as HTML of a kind, and does not decode &quot;.
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// `describePlot` gives the traces and the layout, and is asked again whenever `figure.redraw()` is called.
function plot(figure, describePlot, afterFirstDraw) {
  const [target, reset] = [one(".plotted", figure), one(".reset", figure)];
  let resets = 0;

  async function draw() {
    await (plotlyLoaded ??= loadPlotly());
    if (!figure.isConnected) return;
    const isFirst = !figure.classList.contains("drawn");
    figure.classList.add("drawn");
    const { traces, layout } = describePlot();
    const font = { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("muted") };
    const hoverlabel = { bgcolor: colour("paper"), bordercolor: colour("muted"), font: { ...font, color: colour("ink") } };
    // On a touch screen a drag must scroll the page.
    const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom";
    const usual = { font, hoverlabel, dragmode, uirevision: resets + 1, showlegend: false, paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" };
    await Plotly.react(target, traces, { ...usual, ...layout }, PLOT_CONFIG);
    if (!isFirst) return;
    target.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => key.includes("range"))) reset.disabled = false;
    });
    afterFirstDraw?.(target);
  }

  reset.addEventListener("click", async () => {
    resets += 1;
    await draw();
    reset.disabled = true;
  });
  figure.redraw = draw;
  // A plot that is out of sight waits a moment, so that a change of run shows at once.
  const isInSight = figure.getBoundingClientRect().top < innerHeight;
  setTimeout(draw, isInSight ? 30 : 700);
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => all(".drawn").forEach((figure) => figure.redraw()));

behaviours[".chart"] = (figure) => {
  const chart = (figure.chart = dataOf(figure));
  const hoverFormat = (scale) => (scale.is_rate ? ".1%" : ".4~g");

  function axisOf({ title, axis: { start, end }, is_rate, names }) {
    const ticks = names ? { tickvals: Object.keys(names), ticktext: Object.values(names), showgrid: false, tickangle: "auto" } : {};
    return {
      title: { text: escaped(title), standoff: 6, font: { size: 12 } }, range: [start - 0.02 * (end - start), end + 0.02 * (end - start)],
      tickformat: is_rate ? ".3~%" : ",.4~r", nticks: 6, tickangle: 0, gridcolor: colour("rule"), zeroline: false, automargin: true, ...ticks,
    };
  }

  function tracesOf({ pen, x, y, dots, band }) {
    const color = colour(pen.tone === "inconclusive" ? "muted" : pen.tone);
    const numbers = `<b>%{meta[0]}</b><br>%{meta[1]}: %{x:${hoverFormat(chart.x)}}<br>%{meta[2]}: %{y:${hoverFormat(chart.y)}}<extra></extra>`;
    const meta = [pen.name, chart.x.title, chart.y.title].map(escaped);
    const hasOwnWords = dots.some((dot) => dot.hover);
    const traces = [
      { meta, mode: "lines", x, y, line: { color, dash: pen.dash, width: pen.dash === "solid" ? 2 : 1.5 }, ...(pen.name ? { hovertemplate: numbers } : { hoverinfo: "skip" }) },
      {
        meta, mode: "markers+text", x: dots.map((dot) => dot.x), y: dots.map((dot) => dot.y), cliponaxis: false,
        marker: { size: dots.map((dot) => (dot.label ? 11 : 7)), opacity: 1, color: dots.map((dot) => (dot.is_filled ? color : colour("paper"))), line: { color, width: 1.5 } },
        text: dots.map((dot) => escaped(dot.label)), textfont: { color: colour("ink") }, textposition: "top left",
        customdata: dots.map((dot) => escaped(dot.hover)), hovertemplate: hasOwnWords ? "%{customdata}<extra></extra>" : numbers,
      },
    ];
    if (band) traces.unshift({ mode: "none", x: [...x, ...x.toReversed()], y: [...band[0], ...band[1].toReversed()], fill: "toself", fillcolor: "rgba(140,147,156,.2)", hoverinfo: "skip" });
    return traces;
  }

  plot(figure, () => {
    const traces = chart.lines.toReversed().flatMap(tracesOf);
    const guides = [...chart.guides];
    if (chart.cursor) {
      const [x, y] = chart.cursor;
      const marker = { size: 14, color: "rgba(0,0,0,0)", line: { color: colour("ink"), width: 2 } };
      traces.push({ mode: "markers", x: [x], y: [y], marker, cliponaxis: false, hoverinfo: "skip" });
      guides.push([x, 0, x, y], [0, y, x, y]);
    }
    const shapes = guides.map(([x0, y0, x1, y1]) => ({ type: "line", layer: "below", x0, y0, x1, y1, line: { color: colour("soft"), width: 1 } }));
    return { traces, layout: { margin: { l: 58, r: 22, t: 16, b: 42 }, xaxis: axisOf(chart.x), yaxis: axisOf(chart.y), shapes } };
  });
};

behaviours[".class-curves"] = (group) => {
  const curves = dataOf(group);
  one("select", group).addEventListener("change", ({ target }) => {
    for (const { chart, redraw } of all(".chart", group)) {
      chart.lines.forEach((line, run) => {
        const [recall, false_positive_rate, precision] = curves[target.value][run];
        [line.x, line.y] = chart.follows.map((rate) => ({ recall, false_positive_rate, precision })[rate]);
      });
      redraw();
    }
  });
};

behaviours[".matrix"] = (figure) => {
  const { size, shades } = dataOf(figure);
  // Each cell comes as its distance from the one before, counted row by row.
  for (const cells of Object.values(shades)) {
    let place = 0;
    const places = cells.steps.map((step) => (place += step));
    cells.true = places.map((own) => Math.floor(own / size));
    cells.predicted = places.map((own) => own % size);
  }
  const mostNames = () => figure.clientWidth / 22;
  const name = (index) => escaped(DATA.classes[index]);
  const { amounts: unit, sides } = one(".heatmaps").dataset;
  const [down, across] = sides.split(",");
  // The heatmaps' palest shades would vanish as dots, so here a step is one of opacity.
  function inkOf(shade) {
    const [kind, step] = shade.split("-");
    return kind === "right" ? { color: colour("better"), opacity: 0.25 + step / 4 } : { color: colour("worse"), opacity: 0.25 + 0.15 * step };
  }

  // Squares grow with the zoom, and the classes are named once there is room.
  function fit(target) {
    const layout = {}, spans = [];
    for (const axis of ["xaxis", "yaxis"]) {
      const [from, to] = target.layout[axis].range.toSorted((a, b) => a - b);
      const shown = [...Array(size).keys()].filter((index) => index >= from && index <= to);
      layout[`${axis}.tickvals`] = shown.length <= mostNames() ? shown : [];
      layout[`${axis}.ticktext`] = layout[`${axis}.tickvals`].map((index) => escaped(DATA.short_classes[index]));
      spans.push(to - from);
    }
    return Plotly.update(target, { "marker.size": Math.max(3, (0.7 * target.clientWidth) / Math.max(...spans)) }, layout);
  }

  const describePlot = () => {
    const traces = Object.entries(shades).map(([shade, cells]) => ({
      mode: "markers", x: cells.predicted, y: cells.true, hoverinfo: "text",
      marker: { symbol: "square", size: Math.max(3, (0.7 * figure.clientWidth) / size), ...inkOf(shade) },
      text: cells.true.map((index, at) => `${down}: ${name(index)}<br>${across}: ${name(cells.predicted[at])}<br>${unit}: ${cells.amounts.texts[cells.amounts.ranks[at]]}`),
    }));
    const named = size <= mostNames() ? [...Array(size).keys()] : [];
    const axis = { tickvals: named, ticktext: named.map((index) => escaped(DATA.short_classes[index])), showgrid: false, zeroline: false, showline: true, mirror: true, linecolor: colour("soft"), automargin: true, tickfont: { size: 11 } };
    const xaxis = { ...axis, range: [-1, size], side: "top", tickangle: -90 };
    return { traces, layout: { margin: { l: 1, r: 1, t: 1, b: 1 }, xaxis, yaxis: { ...axis, range: [size, -1] } } };
  };

  plot(figure, describePlot, (target) => {
    target.on("plotly_relayout", (change) => Object.keys(change).some((key) => key.includes("range")) && fit(target));
    target.on("plotly_click", ({ points: [{ x, y }] }) => one(".row-list") && go({ rows: x === y ? `class-${y}` : `cell-${y}-${x}`, at: "rows" }));
    one(".zoom-in", figure).addEventListener("click", () => {
      const halved = ([from, to]) => [from + (to - from) / 4, to - (to - from) / 4];
      Plotly.relayout(target, { "xaxis.range": halved(target.layout.xaxis.range), "yaxis.range": halved(target.layout.yaxis.range), dragmode: "pan" });
    });
  });
};
