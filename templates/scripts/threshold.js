// The threshold's control moves the counts, a ring on the curves, and the mark on the named points.
behaviours[".thresholds"] = (group) => {
  const slider = one("input", group);
  const { texts, rates } = dataOf(one(".control", group));
  const buttons = all(".points button", group);

  function show() {
    const stop = slider.valueAsNumber;
    for (const count of all("[data-count]", group)) count.textContent = texts[count.dataset.count][stop];
    slider.ariaValueText = `${texts.threshold[stop]}: ${texts.caught[stop]} caught, ${texts.false_alarms[stop]} false alarms`;
    for (const button of buttons) setCurrent(button.closest("tr"), Number(button.value) === stop);
    for (const figure of all(".chart", group).filter(({ chart }) => chart.follows)) {
      const cursor = figure.chart.follows.map((rate) => rates[rate][stop]);
      figure.chart.cursor = cursor.includes(null) ? null : cursor;
      if (figure.matches(".drawn")) figure.redraw();
    }
  }

  slider.addEventListener("input", show);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      slider.value = button.value;
      show();
    });
  }
  show();
};
