// Filters, sorting and the choice of metric. The address holds the view, and the page is drawn from it.
"use strict";

const every = (selector, within = document) => [...within.querySelectorAll(selector)];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const made = (tag, className, textContent = "") => Object.assign(document.createElement(tag), { className, textContent });
const view = new URLSearchParams(location.search);
const controls = document.querySelector(".controls:not(.pair)");
const FILTERS = ["name", "type", "size"];
const NO_MATCH = "No model here matches the filters.";

function remember(changes) {
  for (const [key, value] of Object.entries(changes)) value ? view.set(key, value) : view.delete(key);
  const query = view.toString();
  history.replaceState(null, "", location.pathname + (query && `?${query}`) + location.hash);
}

// Punctuation is ignored, so that "gpt-2" finds gpt2. A model of unknown size may be of any.
function matches(model) {
  const { name, type, size } = controls.elements;
  const bare = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const [least, most] = size.value.split("-").map(Number);
  return (
    name.value.split(/\s+/).every((word) => bare(model.label).includes(bare(word))) &&
    (!type.value || model.family === type.value) &&
    (!size.value || model.size === null || (least <= model.size && model.size < most))
  );
}

const sortedBy = () => (view.get("sort") ?? "").split(" ").filter(Boolean);
const columnOf = (choice) => choice.replace(/^-/, "");
const built = new Map(every("tbody").map((body) => [body, [...body.rows]]));

// A leading minus puts the worst first. Rows without the figure stay last, in either direction.
function sort(table, figure) {
  const heads = every("th[data-sort]", table);
  const headOf = (choice) => heads.find((head) => head.dataset.sort === columnOf(choice));
  const choice = sortedBy().findLast(headOf) ?? heads[0].dataset.sort;
  const head = headOf(choice), rows = built.get(table.tBodies[0]);
  const sign = head.dataset.sign * (choice.startsWith("-") ? 1 : -1);
  for (const other of heads) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
  const value = (row) => row.cells[head.cellIndex].dataset[figure];
  const ordered = rows.filter(value).sort((a, b) => sign * (value(a) - value(b)));
  table.tBodies[0].append(...ordered, ...rows.filter((row) => !value(row)));
}

function addSortButton(head) {
  const button = made("button", ""), column = head.dataset.sort;
  button.setAttribute("aria-label", `Sort by ${head.firstElementChild.textContent}`);
  button.addEventListener("click", () => {
    const isBestFirst = head.getAttribute("aria-sort") === (head.dataset.sign > 0 ? "descending" : "ascending");
    const here = every("th[data-sort]", head.parentElement).map((other) => other.dataset.sort);
    const elsewhere = sortedBy().filter((choice) => !here.includes(columnOf(choice)));
    remember({ sort: [...elsewhere, isBestFirst ? `-${column}` : column].join(" ") });
    draw();
  });
  head.firstElementChild.after(button);
}

// Gives a function that says when no row is left, and folds away those beyond the table's limit.
function footOf(table) {
  const empty = made("p", "note", NO_MATCH), more = made("button", "more");
  const limit = Number(table.dataset.limit ?? Infinity);
  let isOpen = false;
  const update = () => {
    const rows = every("tr[data-models]:not([hidden])", table);
    rows.forEach((row, place) => row.classList.toggle("beyond", !isOpen && place >= limit));
    empty.hidden = rows.length > 0;
    more.hidden = rows.length <= limit;
    more.textContent = isOpen ? `Show the first ${limit}` : `Show all ${rows.length}`;
  };
  more.addEventListener("click", () => {
    isOpen = !isOpen;
    update();
  });
  table.after(empty, more);
  return update;
}

function retell(finding, chosen, isFiltered) {
  const counts = new Map(), rows = every("tr[data-outcome]:not([hidden])", finding);
  const add = (outcome, count) => count && counts.set(outcome, (counts.get(outcome) ?? 0) + count);
  for (const row of rows) add(row.dataset.outcome, 1);
  for (const share of every("[data-each]", finding)) {
    const count = share.dataset.each.split(" ").filter((number) => chosen[number]).length;
    share.firstElementChild.textContent = share.style.flexGrow = count;
    share.hidden = !count;
    add(share.dataset.outcome, count);
  }
  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  for (const node of every("[data-count]", finding)) node.textContent = counts.get(node.dataset.count) ?? 0;
  for (const node of every("[data-noun]", finding)) node.textContent = counted(total, node.dataset.noun);
  for (const node of every("[data-unfiltered]", finding)) node.hidden = isFiltered;
  const answer = finding.querySelector(".answer"), { answers, median } = answer.dataset;
  const gaps = rows.map((row) => Number(row.dataset.gap)).sort((a, b) => a - b);
  finding.querySelector(".sentence").hidden = !total;
  answer.classList.toggle("empty", !total);
  if (!total) answer.textContent = "No evidence on these models.";
  else if (median) answer.textContent = median.replace("{}", ((gaps[(total - 1) >> 1] + gaps[total >> 1]) / 2).toFixed(3));
  else answer.textContent = JSON.parse(answers)[[...counts.keys()].sort().join(" ")];
}

const feet = controls ? every("table:has(tr[data-models])").map(footOf) : [];

function draw() {
  const chosen = MODELS.map(matches), { by, size } = controls.elements;
  const isFiltered = FILTERS.some((key) => controls.elements[key].value);
  const here = new Set();
  for (const row of every("tr[data-models]")) {
    const numbers = row.dataset.models.split(" ");
    row.hidden = !numbers.some((number) => chosen[number]);
    numbers.forEach((number) => here.add(number));
  }
  for (const figure of every(".worst")) figure.remove();
  for (const cell of by.value ? every("table:not(.ranking) td[data-worst]") : []) {
    cell.append(made("small", "worst", `worst ${cell.dataset.worst}`));
  }
  for (const table of every("table:has(th[data-sort])")) sort(table, by.value || "mean");
  for (const update of feet) update();
  for (const finding of every(".finding:has(table)")) retell(finding, chosen, isFiltered);
  const shown = [...here].filter((number) => chosen[number]);
  const unsized = size.value ? shown.filter((number) => MODELS[number].size === null).length : 0;
  const tally = `${shown.length} of ${counted(here.size, "model")}${unsized ? `, ${unsized} of unknown size` : ""}`;
  controls.querySelector("output").value = isFiltered ? (shown.length ? tally : NO_MATCH) : "";
  controls.querySelector(".clear").hidden = !isFiltered;
}

// A value that a list does not offer, as from an older address, counts as none.
function restore(field, fallback = "") {
  field.value = view.get(field.name) ?? fallback;
  if (field.selectedIndex === -1) field.value = fallback;
}

if (controls) {
  const fields = every("input, select", controls);
  const changed = () => {
    remember(Object.fromEntries(fields.map((field) => [field.name, field.value])));
    draw();
  };
  fields.forEach((field) => restore(field));
  controls.hidden = false;
  controls.addEventListener("submit", (event) => event.preventDefault());
  controls.addEventListener("input", changed);
  controls.querySelector(".clear").addEventListener("click", () => {
    for (const key of FILTERS) controls.elements[key].value = "";
    fields[0].focus();
    changed();
  });
  every("th[data-sort]").forEach(addSortButton);
  draw();
}

for (const choices of every(".switch")) {
  const buttons = every("input", choices);
  const show = (button) => {
    button.checked = true;
    for (const part of every("[data-view]")) part.hidden = part.dataset.view !== button.value;
  };
  choices.hidden = false;
  choices.addEventListener("change", ({ target }) => {
    remember({ metric: target === buttons[0] ? "" : target.value });
    show(target);
  });
  show(buttons.find((button) => button.value === view.get("metric")) ?? buttons[0]);
}

for (const box of every(".samples input")) {
  box.parentElement.hidden = false;
  box.addEventListener("input", () => {
    for (const row of every("tbody tr", box.closest("details"))) {
      row.hidden = !row.textContent.toLowerCase().includes(box.value.trim().toLowerCase());
    }
  });
}

const unfold = () => document.querySelector("details:target")?.setAttribute("open", "");
addEventListener("hashchange", unfold);
addEventListener("load", unfold);
