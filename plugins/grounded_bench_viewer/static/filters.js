// Which items are shown, and in which order. A row has an item, and its record for each of the two models.

const MOST_VALUES = 30; // A column with more is searched, unless it is one of the task's slices.
const TOLERANCE = 1e-5;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const mean = (numbers) => sum(numbers) / numbers.length;
const known = (record) => record.outcomes.filter((outcome) => outcome !== null);
const always = (record, value) => record?.outcomes.every((outcome) => outcome === value) ?? false;
const spread = (numbers) => mean(numbers.map((number) => number ** 2)) - mean(numbers) ** 2;
const folded = (text) => text.normalize("NFC").toLowerCase();

function recordsIn(task, run, { byHeadline, condition, question }) {
  const records = new Array(task.items.length);
  const scope = run.scopes.find(([c, q]) => c === (condition || run.main) && q === question);
  const stored = byHeadline && !run.givesHeadline ? run.headline : scope?.[2];
  stored?.forEach((record, place) => {
    if (!record) return;
    const [prompts, outcomes, disagrees] = record;
    records[run.items[place]] = { place, prompts, outcomes, disagrees };
  });
  return records;
}

// The first model's outcome less the second's, under each prompt that both met with this item.
function differences(first, second) {
  const theirs = new Map(second?.prompts.map((prompt, at) => [prompt, second.outcomes[at]]));
  return first.prompts.flatMap((prompt, at) => {
    const own = first.outcomes[at],
      other = theirs.get(prompt);
    return own === null || other == null ? [] : [own - other];
  });
}

function rowsOf({ task, runs, ...scope }) {
  const [first, second = []] = runs.map((run) => recordsIn(task, run, scope));
  return first.flatMap((record, number) => {
    const gaps = differences(record, second[number]);
    return [{ item: task.items[number], records: [record, second[number]], gaps, gap: mean(gaps) }];
  });
}

function filtersFor([run, other]) {
  const { variant, graded } = run,
    several = Object.keys(run.prompts).length > 1;
  const better = graded ? "is right more often" : "has the higher value";
  const shared = `the ${variant}s that both models met with the item`;
  const filters = {
    all: { label: "All items", keeps: () => true, meaning: "" },
    wrong: graded && {
      label: `Wrong under every ${variant}`,
      keeps: ({ records }) => always(records[0], 0),
      meaning: `${run.label} earns nothing under any ${variant} that the item met. A tie with the gold earns a share.`,
    },
    right: graded && {
      label: `Right under every ${variant}`,
      keeps: ({ records }) => always(records[0], 1),
      meaning: `${run.label} is right under every ${variant} that the item met.`,
    },
    disagree: graded &&
      several && {
        label: `The ${variant}s disagree`,
        keeps: ({ records }) => records[0].disagrees,
        meaning:
          `The answers of ${run.label} change with the ${variant}, whether they are right or wrong.` +
          (run.published.length ? " As in prompt_agreement, the published prompts are left out." : ""),
      },
    differ: other && {
      label: "The models differ",
      keeps: ({ gaps }) => gaps.some((gap) => Math.abs(gap) > TOLERANCE),
      meaning: `One model ${graded ? "earns more than the other" : "has the higher value"} under at least one of ${shared}.`,
    },
    first: other && {
      label: `The first model ${better}`,
      keeps: ({ gap }) => gap > TOLERANCE,
      meaning: `${run.label} ${better} than ${other.label}, over ${shared}.`,
    },
    second: other && {
      label: `The second model ${better}`,
      keeps: ({ gap }) => gap < -TOLERANCE,
      meaning: `${other.label} ${better} than ${run.label}, over ${shared}.`,
    },
    both: other &&
      graded && {
        label: "Both models are always wrong",
        keeps: ({ records }) => records.every((record) => always(record, 0)),
        meaning: `Neither model earns anything under any ${variant} that it met with the item.`,
      },
  };
  return new Map(Object.entries(filters).filter(([, filter]) => filter));
}

function ordersFor([run, other]) {
  const own = (row) => known(row.records[0]);
  const orders = {
    data: { label: "As in the data", key: (row) => row.records[0].place },
    lowest: { label: run.graded ? "Hardest first" : "Lowest value first", key: (row) => mean(own(row)) },
    highest: { label: run.graded ? "Easiest first" : "Highest value first", key: (row) => -mean(own(row)) },
    spread: { label: `Most varied over ${run.variant}s`, key: (row) => -spread(own(row)) },
    gap: other && { label: "Models furthest apart", key: (row) => -Math.abs(row.gap) },
  };
  return new Map(Object.entries(orders).filter(([, order]) => order));
}

function sorted(rows, key) {
  const keyed = rows.map((row) => [key(row), row]);
  const last = keyed.filter(([value]) => Number.isNaN(value));
  const ranked = keyed.filter(([value]) => !Number.isNaN(value)).sort(([a], [b]) => a - b);
  return [...ranked, ...last].map(([, row]) => row);
}

// The columns that can be filtered by, each with its place in an item's cells and its values.
function filterColumns(task) {
  const slices = new Set(task.runs.flatMap((run) => run.slices));
  const { compare } = new Intl.Collator("en", { numeric: true });
  return task.columns.flatMap((name, place) => {
    const values = new Set(task.items.map(([, , cells]) => cells[place] ?? "")),
      isSlice = slices.has(name);
    const repeats = values.size > 1 && values.size <= MOST_VALUES && values.size < task.items.length;
    return isSlice || repeats ? [{ name, place, isSlice, values: [...values].sort(compare) }] : [];
  });
}

// `wanted` has pairs of a column's place and its value.
function matching(rows, wanted, search) {
  const phrase = folded(search.trim());
  return rows.filter(({ item }) => {
    const [id, text, cells] = item;
    if (!wanted.every(([place, value]) => (cells[place] ?? "") === value)) return false;
    return !phrase || (item.searched ??= folded([id, text, ...cells].join("\n"))).includes(phrase);
  });
}
