// Lists what a careful reader would see as broken: text that is tiny, cut off, or on other text.
() => {
  const faults = [], boxes = [], page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push(`the page is ${page.scrollWidth} px wide`);
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, element = node.parentElement, text = node.data.trim();
    if (!text || element.closest("select, .tooltip, .picker") || !element.checkVisibility()) continue;
    const where = `"${text.slice(0, 30)}" in #${element.closest("section")?.id}`;
    const size = parseFloat(getComputedStyle(element).fontSize);
    if (size < 10.99) faults.push(`${where} is ${size} px`);

    const range = document.createRange();
    range.setStart(node, node.data.indexOf(text));
    range.setEnd(node, node.data.indexOf(text) + text.length);
    const cell = element.closest("td, th, .plotted, figure, section")?.getBoundingClientRect();
    const scroller = element.closest(".scroll"), frame = scroller?.getBoundingClientRect();
    for (const box of range.getClientRects()) {
      const isOutside = cell && (box.left < cell.left - 1 || box.right > cell.right + 1);
      if (isOutside && !element.closest(".axis")) faults.push(`${where} leaves its cell`);
      const isScrolledAway = frame && (box.right > frame.right || box.bottom > frame.bottom);
      const scrolls = scroller && (scroller.scrollWidth > scroller.clientWidth || scroller.matches(".tall"));
      if (isScrolledAway && !scrolls && box.bottom > frame.bottom + 2) faults.push(`${where} is cut off`);
      // A line's box is taller than its letters.
      const slack = box.width > box.height ? 0.22 * box.height : 0.22 * Math.min(box.height, 1.2 * size);
      if (!isScrolledAway) boxes.push({ where, left: box.left + 1, right: box.right - 1, top: box.top + slack, bottom: box.bottom - slack });
    }
  }
  boxes.sort((a, b) => a.top - b.top);
  boxes.forEach((one, index) => {
    for (let next = index + 1; boxes[next]?.top < one.bottom; next++) {
      const other = boxes[next];
      if (one.where !== other.where && one.left < other.right && other.left < one.right) faults.push(`${one.where} touches ${other.where}`);
    }
  });
  return [...new Set(faults)];
}
