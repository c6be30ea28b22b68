// An item's card, with its pictures, text, columns and a mark for each prompt; and a model's headline.

async function linesOf(run, record, { condition, question }) {
  if (!record) return [];
  const items = await block(`${run.name}-${Math.floor(record.place / run.perBlock)}`);
  return items[record.place % run.perBlock].filter(
    (line) => line.condition === (condition || run.main) && (!question || line.question === question),
  );
}

async function card(row, view) {
  const { task, runs } = view,
    [id, , cells] = row.item;
  const lines = await Promise.all(runs.map((run, at) => linesOf(run, row.records[at], view)));
  const columns = task.columns.flatMap((name, at) =>
    cells[at] ? [element("div", userText("dt", name), userText("dd", cells[at]))] : [],
  );
  const prompts = [...new Set(row.records.flatMap((record) => record?.prompts ?? []))];
  const scores = element("details.scores", element("summary", `Scores under each ${runs[0].variant}`));
  scores.fill = () => scores.children.length > 1 || scores.append(...samples(runs, lines));
  scores.addEventListener("toggle", scores.fill);
  if (view.expanded) Object.assign(scores, { open: true }).fill();
  const made = element(
    "article",
    element(
      "div.overview",
      pictures(row, view),
      element(
        "div.about",
        element("h2", "Item ", userText("span", id)),
        opening(lines[0]),
        columns.length > 0 && element("dl", columns),
        runs.map((run, at) => strip(run, row.records[at], prompts, runs.length > 1)),
      ),
    ),
    scores,
  );
  made.dataset.item = id;
  return made;
}

function pictures({ records }, { runs, condition, pictureNames }) {
  const shown = runs.flatMap((run, at) => run.pictures[records[at]?.place] ?? []);
  const found = shown.find(([name]) => name === (condition || "default"));
  return (
    found &&
    element(
      "div.pictures",
      found[1].map((number) => {
        const src = pictureAddress(number),
          name = pictureNames[number];
        const image = src
          ? Object.assign(element("img"), { src, alt: `Picture ${name}` })
          : element("p.absent", "No picture in this page");
        return element("figure", image, userText("figcaption", name));
      }),
    )
  );
}

// The item as its first prompt words it, and the right answer to each of its questions.
function opening(lines) {
  const [first] = lines,
    golds = new Map();
  const phrases = !first.answers && first.choices.length <= MOST_OPTIONS ? first.choices : [];
  for (const { question, gold, answers, choices } of lines) {
    if (gold !== undefined && (answers || !choices.length))
      golds.set(question, (golds.get(question) ?? new Set()).add(gold));
  }
  const steady = [...golds].filter(([, found]) => found.size === 1); // A letter changes with the order.
  return [
    userText("p.text", [...new Set([first.input, ...phrases])].filter(Boolean).join("\n")),
    steady.map(([question, [gold]]) =>
      element("p.gold", question ? `Gold for ${question}: ` : "Gold: ", userText("b", gold)),
    ),
  ];
}

function mark(credit, about = "") {
  const [kind, sign, words] =
    credit === 1
      ? ["right", "✓", "right"]
      : credit === 0
        ? ["wrong", "✗", "wrong"]
        : ["partly", credit === 0.5 ? "½" : "~", `partly right, ${decimal(credit, 2)}`];
  return Object.assign(element(`span.mark.${kind}`, sign), {
    role: "img",
    ariaLabel: about + words,
    title: about + words,
  });
}

// `prompts` are those of both models, so that the marks of one prompt stand one above the other.
function strip(run, record, prompts, named) {
  const label = named && userText("span.model", run.label);
  if (!record) return element("p.strip", label, element("span.faint", "did not meet this item"));
  const outcomes = known(record),
    count = `${outcomes.length} ${run.variant}${outcomes.length === 1 ? "" : "s"}`;
  if (!outcomes.length) return null;
  if (!run.graded) {
    const range = `from ${decimal(Math.min(...outcomes))} to ${decimal(Math.max(...outcomes))}`;
    return element(
      "p.strip",
      label,
      element(
        "span",
        `Mean value ${decimal(mean(outcomes))} over ${count}`,
        outcomes.length > 1 && `, ${range}`,
      ),
    );
  }
  const marks = prompts.map((prompt) => {
    const outcome = record.outcomes[record.prompts.indexOf(prompt)];
    return outcome == null ? element("span.mark", "·") : mark(outcome, `${run.prompts[prompt]}: `);
  });
  const total = element(
    "span.total",
    outcomes.every(Number.isInteger)
      ? `Right under ${sum(outcomes)} of ${count}`
      : `Earns ${+sum(outcomes).toFixed(2)} over ${count}`,
  );
  return element(
    "p.strip",
    label,
    total,
    Object.assign(element("span.marks", marks), { ariaHidden: "true" }),
  );
}

function headline(run, byHeadline) {
  const { metric, description, ci95, floor, variant } = run;
  return element(
    "div.headline",
    element(
      "p",
      userText("b", run.label),
      run.main === "blind" && element("span.faint", " without the pictures"),
    ),
    element(
      "p",
      `${metric} `,
      element("b", decimal(run.mean)),
      `, 95% CI [${ci95.map((end) => decimal(end)).join(", ")}]`,
      floor !== null && `, floor ${decimal(floor)}`,
    ),
    element(
      "p.faint",
      description && `${metric}: ${description}. `,
      run.published.length > 0 && `The published ${variant}s are no part of this figure. `,
      !run.givesHeadline &&
        !(byHeadline && run.headline) &&
        `This figure is not the mean of the ${run.graded ? "marks" : "values"} below. `,
      run.headline && !byHeadline && "The menu Marks offers those that it counts.",
    ),
    run.notes.length > 0 &&
      element(
        "details.notes",
        element("summary", run.notes.length === 1 ? "1 warning" : `${run.notes.length} warnings`),
        element(
          "ul",
          run.notes.map((note) => element("li", note)),
        ),
      ),
  );
}
