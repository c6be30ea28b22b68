// The samples behind an item's marks: each input, with its options' scores or the reply.

const MOST_OPTIONS = 12;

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
