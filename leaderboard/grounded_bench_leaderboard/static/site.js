// Sorting and filtering. Every table is whole, and in order, without this.
"use strict";

const controls = document.querySelector(".controls");

function filter() {
  const { name, family, size } = controls.elements;
  const [least, most] = size.value.split(" ").map(Number);
  const all = new Set(), shown = new Set();
  for (const row of document.querySelectorAll("tr[data-name]")) {
    const model = row.dataset;
    row.hidden = !(
      model.name.toLowerCase().includes(name.value.trim().toLowerCase()) &&
      (!family.value || model.family === family.value) &&
      (!size.value || (model.size !== "" && least <= model.size && model.size < most))
    );
    all.add(model.name);
    if (!row.hidden) shown.add(model.name);
  }
  controls.querySelector("output").value = `${shown.size} of ${all.size} models`;
}

// Cells without a ranked result stay last, in either direction.
function sort(header) {
  const body = header.closest("table").tBodies[0];
  const sign = header.getAttribute("aria-sort") === "descending" ? -1 : 1;
  const value = (row) => row.cells[header.cellIndex].dataset[controls.elements.key.value];
  const rows = [...body.rows];
  const ranked = rows.filter((row) => value(row) !== undefined).sort((a, b) => sign * (value(a) - value(b)));
  body.append(...ranked, ...rows.filter((row) => value(row) === undefined));
}

function choose(header) {
  const [best, worst] = header.dataset.sign > 0 ? ["descending", "ascending"] : ["ascending", "descending"];
  const order = header.getAttribute("aria-sort") === best ? worst : best;
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", order);
  sort(header);
}

if (controls) {
  controls.hidden = false;
  controls.addEventListener("submit", (event) => event.preventDefault());
  controls.addEventListener("input", filter);
  controls.elements.key.addEventListener("change", () => document.querySelectorAll("[aria-sort]").forEach(sort));
  for (const header of document.querySelectorAll("th[data-sign]")) {
    const button = document.createElement("button");
    button.setAttribute("aria-label", `Sort by ${header.dataset.label}`);
    button.addEventListener("click", () => choose(header));
    header.firstElementChild.after(button);
    if (header.cellIndex === 1) choose(header);
  }
  filter();
}

for (const box of document.querySelectorAll(".samples input")) {
  box.parentElement.hidden = false;
  box.addEventListener("input", () => {
    for (const row of box.closest("details").querySelectorAll("tbody tr")) {
      row.hidden = !row.textContent.toLowerCase().includes(box.value.trim().toLowerCase());
    }
  });
}
