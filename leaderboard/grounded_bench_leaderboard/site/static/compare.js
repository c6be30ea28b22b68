// Two models side by side. Every figure and verdict was computed when the site was built: see pair_files.py.
"use strict";

const FIGURES = {};
const pair = document.querySelector("#pair"), choice = document.querySelector(".pair");
const sentences = JSON.parse(pair.dataset.sentences);
const signed = (thousandths) => `${thousandths < 0 ? "-" : "+"}${(Math.abs(thousandths) / 1000).toFixed(3)}`;

function loaded(slug) {
  return new Promise((resolve, reject) => {
    if (slug in FIGURES) return resolve();
    document.head.append(Object.assign(made("script", ""), { src: `pairs/${slug}.js`, onload: resolve, onerror: reject }));
  });
}

// The higher row holds the test, as itself less the lower.
function testOf(a, b) {
  const isFlipped = a.row > b.row, [upper, lower] = isFlipped ? [b, a] : [a, b];
  const start = 5 * (lower.row - upper.row - 1);
  const [difference, low, high, p, code] = upper.tests.slice(start, start + 5);
  const sentence = sentences[code].replace(/\{(\d)\}/, (_, side) => `{${Number(side) ^ isFlipped}}`);
  const figures = isFlipped ? [-difference, -high, -low] : [difference, low, high];
  return { figures, p, sentence, isCompared: code > 0, winner: code > 3 ? (code - 4) ^ isFlipped : null };
}

function fill(row, sides, test, names, reach) {
  const [, ...cells] = row.cells, [plot, gap, verdict] = cells.slice(2);
  sides.forEach((side, place) => {
    cells[place].dataset.label = names[place];
    cells[place].replaceChildren(made("b", "", side.mean), made("small", "", side.interval));
    if (side.atFloor) cells[place].append(made("small", "at-floor", "at floor"));
    if (side.warnings) cells[place].append(made("small", "", counted(side.warnings, "warning")));
  });
  const [difference, low, high] = test.figures, at = (value) => `${50 + (50 * value) / reach}%`;
  plot.className = `plot ${["better", "worse"][test.winner] ?? "unclear"}`;
  plot.firstChild.style.display = test.isCompared && !("unbounded" in row.dataset) ? "" : "none";
  plot.querySelector(".mean").setAttribute("cx", at(difference));
  plot.querySelector(".span").setAttribute("x1", at(low));
  plot.querySelector(".span").setAttribute("x2", at(high));
  verdict.textContent = test.sentence.replace(/\{(\d)\}/, (_, side) => names[side]);
  gap.replaceChildren();
  if (!test.isCompared) return;
  gap.append(made("b", "", signed(difference)), made("small", "", `[${signed(low)}, ${signed(high)}]`));
  verdict.append(made("small", "", `p ${test.p ? (test.p / 1000).toFixed(3) : "< 0.001"}`));
}

function summary(names, tasks) {
  if (!tasks.length) return `${names.join(" and ")} are not ranked on any task together.`;
  const [first, second] = [0, 1].map((side) => tasks.filter(({ test }) => test.winner === side).length);
  return `Of ${counted(tasks.length, "task")}, ${names[0]} is better on ${first}, and ${names[1]} on ${second}.`;
}

async function compare() {
  const fields = [choice.elements.a, choice.elements.b], slugs = fields.map((field) => field.value);
  await Promise.all(slugs.map(loaded));
  if (fields.some((field, place) => field.value !== slugs[place])) return; // A later choice has overtaken this one.
  const names = fields.map((field) => field.selectedOptions[0].textContent), isOne = slugs[0] === slugs[1];
  const rows = every("tbody tr", pair).map((row, number) => ({ row, sides: slugs.map((slug) => FIGURES[slug][number]) }));
  const shared = rows.filter(({ sides }) => !isOne && sides.every(Boolean)).map((each) => ({ ...each, test: testOf(...each.sides) }));
  const drawn = shared.filter(({ row }) => !("unbounded" in row.dataset)).flatMap(({ test }) => test.figures);
  const reach = 50 * Math.ceil(Math.max(1, ...drawn.map(Math.abs)) / 50);
  for (const { row } of rows) row.hidden = !shared.some((each) => each.row === row);
  for (const { row, sides, test } of shared) fill(row, sides, test, names, reach);
  const [left, , right] = every("thead text", pair), heads = every("thead th", pair);
  [left.textContent, right.textContent] = [`-${reach / 1000}`, `+${reach / 1000}`];
  names.forEach((name, place) => heads[place + 1].replaceChildren("AB"[place], made("small", "", name)));
  const tasks = shared.filter(({ row }) => "task" in row.dataset);
  pair.querySelector("h2").textContent = isOne ? "Choose two different models." : summary(names, tasks);
  pair.querySelector(".fit").hidden = !shared.length;
  const alone = (place) => rows.filter(({ row, sides }) => "task" in row.dataset && sides[place] && !sides[1 - place]);
  pair.querySelector("#alone").textContent = names
    .map((name, place) => [name, alone(place).map(({ row }) => row.querySelector("a").textContent)])
    .map(([name, titles]) => (titles.length ? `Only ${name} is ranked on ${titles.join(", ")}.` : ""))
    .join(" ");
  pair.hidden = false;
}

function chosen() {
  remember({ a: choice.elements.a.value, b: choice.elements.b.value });
  compare();
}

const leaders = pair.dataset.first.split(" ");
restore(choice.elements.a, leaders[0]);
restore(choice.elements.b, leaders.find((slug) => slug !== choice.elements.a.value) ?? leaders[0]);
choice.hidden = false;
choice.addEventListener("change", chosen);
choice.querySelector("button").addEventListener("click", () => {
  const { a, b } = choice.elements;
  [a.value, b.value] = [b.value, a.value];
  chosen();
});
compare();
