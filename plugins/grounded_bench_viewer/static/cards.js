// An item's card: its pictures, text and columns, a mark for each prompt, and the samples behind the marks.

const MOST_OPTIONS = 12;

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

// A row for each prompt, question and order, with the models side by side.
function samples(runs, lines) {
  const rows = new Map();
  lines.forEach((own, at) =>
    own.forEach((line) => {
      const key = JSON.stringify([line.prompt, line.question, line.order ?? 1]);
      if (!rows.has(key))
        rows.set(
          key,
          runs.map(() => []),
        );
      rows.get(key)[at].push(line);
    }),
  );
  return [...rows.values()].map((sides) => {
    const all = sides.flat(),
      [{ prompt, question, order, input }] = all,
      run = runs[sides.findIndex((side) => side.length)];
    const isShared = all.every((line) => line.input === input);
    const notes = [
      question,
      order !== undefined && `order ${order}`,
      run.published.includes(prompt) && "published",
    ];
    return element(
      "section.sample",
      element(
        "h3",
        userText("span", run.prompts[prompt]),
        notes.filter(Boolean).map((note) => userText("small", note)),
      ),
      element(
        "div",
        (isShared && input && userText("p.text", input)) || null,
        element(
          "div.sides",
          sides.map((side, at) =>
            element(
              "div",
              runs.length > 1 && userText("p.model", runs[at].label),
              side.length ? side.map((line) => answer(line, isShared)) : element("p.faint", "Not asked"),
            ),
          ),
        ),
      ),
    );
  });
}

function answer(line, withoutInput) {
  const { correct, picked, prediction, reply, scores, value } = line;
  const verdict =
    picked.length > 1
      ? "a tie"
      : line.truncated
        ? "cut off"
        : reply !== undefined && !prediction && "no answer";
  return [
    (!withoutInput && line.input && userText("p.text", line.input)) || null,
    element(
      "div.answer",
      correct !== undefined && mark(correct),
      value !== undefined && element("b", `value ${decimal(value)}`),
      verdict && element("i", verdict),
      scores && options(line),
      reply !== undefined && [
        element("span.reply", "Reply: ", userText("q", reply)),
        (prediction &&
          prediction !== reply.trim() &&
          element("span", "Read as: ", userText("b", prediction))) ||
          null,
        line.gold !== undefined && element("span", "Gold: ", userText("b", line.gold)),
      ],
    ),
    Object.entries(line.extra ?? {}).map(extra),
  ];
}

// What a kind adds to a sample. A list of records, such as a sentence's words, is a table.
function extra([name, value]) {
  const text = (cell) =>
    typeof cell === "string"
      ? cell
      : typeof cell === "number" && !Number.isInteger(cell)
        ? decimal(cell)
        : JSON.stringify(cell);
  const isTable =
    Array.isArray(value) && value.length > 0 && value.every((row) => row?.constructor === Object);
  if (!isTable) return element("p", userText("span.faint", name), " ", userText("span", text(value)));
  const keys = [...new Set(value.flatMap(Object.keys))];
  const rows = value.map((row) =>
    element(
      "tr",
      keys.map((key) => userText("td", text(row[key] ?? ""))),
    ),
  );
  return element(
    "details",
    userText("summary", name),
    element(
      "table",
      element(
        "tr",
        keys.map((key) => userText("th", key)),
      ),
      rows,
    ),
  );
}

// Best first. Beyond the first few, only the gold is shown until the reader asks for the rest.
function options(line) {
  const { answers, choices, scores, tokens, picked, goldPlace } = line;
  const places = scores.map((_, place) => place).sort((a, b) => scores[b] - scores[a]);
  const option = (place) => {
    const scored = (choices[place] ?? "").trim(),
      name = answers?.[place] ?? scored;
    const text = scored && scored.toLowerCase() !== name.toLowerCase() ? `${name} (${scored})` : name;
    const notes = [line.pictures?.[place], picked.includes(place) && "picked", place === goldPlace && "gold"];
    return element(
      `li${picked.includes(place) ? ".picked" : ""}${place === goldPlace ? ".gold" : ""}`,
      text && [userText("span", text), " "],
      element("span.score", decimal(scores[place])),
      tokens?.[place] > 1 && element("small", `${tokens[place]} tokens`),
      notes.filter(Boolean).map((note) => element("small", note)),
    );
  };
  const first = places.filter(
    (place, rank) => rank < MOST_OPTIONS || place === goldPlace || picked[0] === place,
  );
  const list = element("ul.options", first.map(option));
  if (first.length < places.length) {
    const more = element("button", `All ${counted(places.length)}`);
    more.addEventListener("click", () => {
      list.replaceChildren(...places.map(option));
      Object.assign(list, { tabIndex: -1 }).focus();
    });
    list.append(element("li", more));
  }
  return list;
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
