// The form and the pages. The choices are kept in the address, so that a reload or a link shows the same.

const PER_PAGE = 25;
const OPEN_UP_TO = 4; // With so few prompts, the scores start open.

const $ = (selector) => document.querySelector(selector);
const form = $("form"),
  contents = await block("contents");
let choices = new URLSearchParams(location.hash.slice(1));
let shownTask,
  columns,
  latest = 0,
  kept = {};

// Fills a menu, and returns what is chosen in it: the first entry, unless the reader chose another of these.
function menu(name, entries) {
  const select = form.elements[name],
    values = entries.map(([value]) => String(value));
  if (values.length !== select.length || values.some((value, at) => value !== select[at].value)) {
    select.replaceChildren();
    for (const value of values) select.append(new Option("", value));
  }
  entries.forEach(([, label], at) => select[at].text === label || (select[at].text = label));
  select.value = values.includes(choices.get(name)) ? choices.get(name) : values[0];
  select.parentElement.hidden = entries.length < 2;
  return select.value;
}

function addColumnMenus(task) {
  columns = filterColumns(task);
  const labels = (isSlice) =>
    columns
      .filter((column) => column.isSlice === isSlice)
      .map(({ name, place }) =>
        element(
          "label",
          userText("span", name),
          Object.assign(element("select"), { name: `column${place}` }),
        ),
      );
  $("#slices").replaceChildren(...labels(true));
  $("#more div").replaceChildren(...labels(false));
  $("#more").hidden = columns.every((column) => column.isSlice);
  $("#more").open = columns.some(({ isSlice, place }) => !isSlice && choices.get(`column${place}`));
}

function chosenCells() {
  return columns.flatMap(({ place, values }) => {
    const chosen = menu(`column${place}`, [
      ["", "All"],
      ...values.map((value, at) => [at, value || "(empty)"]),
    ]);
    return chosen ? [[place, values[chosen]]] : [];
  });
}

function chosenView(task) {
  const models = task.runs.map((run, at) => [at, run.label]),
    model = menu("model", models);
  const other = menu("other", [...models.filter(([at]) => at !== +model), ["none", "No other model"]]);
  const runs = [task.runs[model], task.runs[other]].filter(Boolean),
    [{ scopes, main }] = runs;
  const marks = [
    ["", "Each sample's own"],
    ...(runs[0].headline ? [["headline", `As ${runs[0].metric} counts`]] : []),
  ];
  const byHeadline = menu("marks", marks) === "headline";
  const named = (at) => [...new Set(scopes.map((scope) => scope[at]))];
  const condition = menu(
    "condition",
    (byHeadline ? [main] : named(0)).map((name) => [name === main ? "" : name, name]),
  );
  const question = menu(
    "question",
    (byHeadline ? [""] : named(1)).map((name) => [name, name || "All together"]),
  );
  const expanded = choices.has("expand")
    ? choices.get("expand") === "1"
    : Object.keys(runs[0].prompts).length * Math.max(named(1).length - 1, 1) <= OPEN_UP_TO;
  return { task, runs, byHeadline, condition, question, expanded, pictureNames: contents.pictures };
}

function chosenRows(view) {
  const { runs, byHeadline, condition, question } = view;
  const key = JSON.stringify([runs.map((run) => run.name), byHeadline, condition, question]);
  if (kept.key !== key) kept = { key, rows: rowsOf(view) };
  const rows = matching(kept.rows, chosenCells(), choices.get("search") ?? "");
  const filters = filtersFor(runs),
    orders = ordersFor(runs);
  const filter = filters.get(
    menu(
      "show",
      [...filters].map(([name, { label, keeps }]) => [
        name,
        `${label} (${counted(rows.filter(keeps).length)})`,
      ]),
    ),
  );
  const order = orders.get(
    menu(
      "order",
      [...orders].map(([name, { label }]) => [name, label]),
    ),
  );
  const unpaired = runs.length > 1 ? rows.filter((row) => !row.gaps.length).length : 0;
  $("#meaning").textContent = [
    filter.meaning,
    !question &&
      form.elements.question.length > 1 &&
      runs[0].graded &&
      "An item is right when all its questions are.",
    unpaired &&
      `For ${counted(unpaired)} of the items the models share no ${runs[0].variant}, and are not compared.`,
  ]
    .filter(Boolean)
    .join(" ");
  return sorted(rows.filter(filter.keeps), order.key);
}

async function show() {
  const turn = ++latest;
  $("main").ariaBusy = "true";
  const number = menu(
    "task",
    contents.tasks.map((name, at) => [at, name]),
  );
  const task = shownTask?.number === number ? shownTask : { number, ...(await block(`task-${number}`)) };
  if (turn !== latest) return;
  if (task !== shownTask) addColumnMenus((shownTask = task));
  const view = chosenView(task),
    rows = chosenRows(view),
    pages = Math.max(Math.ceil(rows.length / PER_PAGE), 1);
  const page = Math.min(Math.max(Math.floor(choices.get("page")) || 1, 1), pages);
  const cards = await Promise.all(
    rows.slice((page - 1) * PER_PAGE, page * PER_PAGE).map((row) => card(row, view)),
  );
  if (turn !== latest) return;
  document.title = $("h1").textContent = `Items of ${contents.tasks[number]}`;
  $("#headlines").replaceChildren(...view.runs.map((run) => headline(run, view.byHeadline)));
  $("#items").replaceChildren(...cards);
  $("#count").textContent = `${counted(rows.length)} of ${counted(kept.rows.length)} items`;
  $("#expand").checked = view.expanded;
  $("#pages").textContent = `of ${counted(pages)}`;
  Object.assign($("#page"), { max: pages, value: page });
  for (const nav of document.querySelectorAll("nav")) nav.hidden = pages === 1;
  for (const button of document.querySelectorAll("[data-step]")) {
    button.ariaDisabled = String(page === (button.dataset.step > 0 ? pages : 1)); // `disabled` would drop the focus.
  }
  $("main").ariaBusy = "false";
}

function refresh() {
  form.elements.search.value = choices.get("search") ?? "";
  return show().catch((error) => {
    $("#items").replaceChildren();
    $("#count").textContent = `The items cannot be shown: ${error.message}`;
    throw error;
  });
}

function choose(name, value) {
  if (name === "task") choices = new URLSearchParams();
  if (name !== "expand") choices.delete("page");
  choices.set(name, value);
  const shown = refresh();
  history.replaceState(null, "", `#${choices}`);
  return shown;
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => choose(target.name, target.value));
$("#expand").addEventListener("change", ({ target }) => choose("expand", +target.checked));
$("#page").addEventListener("change", ({ target }) => choose("page", target.value));
for (const button of document.querySelectorAll("[data-step]")) {
  button.addEventListener("click", async () => {
    if (button.ariaDisabled === "true") return;
    await choose("page", $("#page").valueAsNumber + Number(button.dataset.step));
    if (!button.closest(".bar")) $("#count").focus();
  });
}
addEventListener("hashchange", () => {
  choices = new URLSearchParams(location.hash.slice(1));
  refresh();
});
refresh();
