// Evaluated in a page, with every part unfolded. Gives a line for each thing that a reader could not read in full.
() => {
  for (const node of document.querySelectorAll("details")) node.open = true;
  for (const node of document.querySelectorAll("[data-view]")) node.hidden = false;
  const faults = [], width = document.documentElement.clientWidth, range = document.createRange();
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const holder = node.parentElement;
    if (!node.data.trim() || holder.closest(".unseen, title, option, noscript") || !holder.checkVisibility()) continue;
    range.selectNodeContents(node);
    const own = range.getBoundingClientRect(), box = holder.closest("td, th, article, .panel, main").getBoundingClientRect();
    // Spaces may hang beyond the end of a line of a prompt.
    const slack = holder.closest("pre") ? 12 : 1;
    if (own.left < box.left - 1 || own.right > Math.min(box.right + slack, width)) faults.push(`cut off: ${node.data}`);
    if (range.getClientRects().length < 2 || holder.closest("pre")) continue;
    for (const word of node.data.matchAll(holder.closest("th") ? /[\p{L}\d.]+/gu : /[-+]?\d\.\d+/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (range.getClientRects().length > 1) faults.push(`broken: ${word[0]}`);
    }
  }
  for (const plot of document.querySelectorAll(".plot svg")) {
    const box = plot.getBoundingClientRect();
    if (plot.checkVisibility() && (box.width < 140 || box.left < 0 || box.right > width)) faults.push("a plot does not fit");
    const ticks = [...plot.querySelectorAll("text")].map((tick) => tick.getBoundingClientRect());
    if (ticks.some((tick, place) => place && tick.left < ticks[place - 1].right)) faults.push("ticks overlap");
  }
  return [...new Set(faults)];
}
