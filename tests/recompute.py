"""Every figure of a result, computed from its samples.jsonl by the docs' formulas and none of our code.

A table here is a list of cells: (item, cluster, class, prompt, value).
"""

import itertools
import math
import re
import statistics
from collections import Counter, defaultdict

import numpy as np
from scipy import optimize, special, stats

CONTROLS = ("blind", "shuffled")
BOUNDS = {"share": (0, 1), "area": (0, 1), "correlation": (-1, 1)}


def by(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def mean(values):
    return statistics.fmean(values)


def listed(value):
    return value if isinstance(value, list) else [value]


def field(line, name):
    return line[name] if name in ("prompt", "condition", "question", "gold") else line["tags"][name]


def own_scores(line):
    """Less the probability of each longer answer that begins with this one, counted once."""
    pairs = [tuple(pair) for pair in line.get("prefixes", [])]
    scores = list(line["scores"])
    for shorter in {first for first, _ in pairs}:
        longer = [b for a, b in pairs if a == shorter]
        outermost = [b for b in longer if not any((other, b) in pairs for other in longer)]
        scores[shorter] = math.log(
            math.exp(scores[shorter]) - sum(math.exp(line["scores"][b]) for b in outermost)
        )
    return scores


# Tables


def cells_of(lines, value, label=lambda cell: ""):
    return [
        (item, cell[0]["cluster"], label(cell), prompt, value(cell))
        for (item, prompt), cell in by(lines, lambda line: (line["item"], line["prompt"])).items()
    ]


def every_question(cell, credit=lambda line: line["correct"]):
    questions = by(cell, lambda line: (line["condition"], line["question"])).values()
    return math.prod(mean(map(credit, orders)) for orders in questions)


def class_mean(pairs):
    return mean(mean(value for _, value in group) for group in by(pairs, lambda pair: pair[0]).values())


def accuracy(lines, balance=None, partly=False):
    def label(cell):
        return tuple(field(line, balance) for line in cell if line.get("order", 1) == 1) if balance else ""

    if partly:
        return cells_of(lines, lambda cell: mean(line["correct"] for line in cell), label), "share", None
    return cells_of(lines, every_question, label), "share", floor(lines, label)


def floor(lines, label):
    """Plays every strategy that ignores the item, and takes each prompt's best."""

    def shown(line):
        if line.get("lettered"):
            return line["answers"]
        places = [
            [m.start() for m in re.finditer(rf"\b{re.escape(a)}\b", line["input"])] for a in line["answers"]
        ]
        return (
            [a for _, a in sorted(zip(map(max, places), line["answers"], strict=True))] if all(places) else []
        )

    items = [
        next(iter(by(own, lambda line: line["prompt"]).values()))
        for own in by(lines, lambda line: line["item"]).values()
    ]
    best = class_mean(
        [
            (label(cell), every_question(cell, lambda s: 1 / len(s["choices"]) if s["choices"] else 0))
            for cell in items
        ]
    )
    if lines[0].get("lettered"):
        if lines[0].get("calibrated") and len({frozenset(line["answers"]) for line in lines}) == 1:
            return best
        for text in {line["gold"] for line in lines}:
            best = max(best, class_mean([(label(cell), cell[0]["gold"] == text) for cell in items]))
    if lines[0].get("calibrated") and len(items[0]) > 1 and "order" not in lines[0]:
        # With two options, the even-handed strategies mix one pattern of answers with its opposite.
        golds = [(label(cell), [line["answers"].index(line["gold"]) for line in cell]) for cell in items]
        for pattern in itertools.product((0, 1), repeat=len(items[0])):
            both = [list(pattern), [1 - place for place in pattern]]
            best = max(best, class_mean([(name, (own in both) / 2) for name, own in golds]))
    if lines[0].get("calibrated") or "order" in lines[0] or (lines[0]["choices"] and not lines[0]["answers"]):
        return best
    for golds in {tuple(line["gold"] for line in cell) for cell in items}:
        best = max(
            best, class_mean([(label(cell), tuple(s["gold"] for s in cell) == golds) for cell in items])
        )
    if len({str(line["answers"]) for line in lines}) == 1:
        return best
    floors, most = [], max(len(line["answers"]) for line in lines)
    for own in by(lines, lambda line: line["prompt"]).values():
        cells = by(own, lambda line: line["item"]).values()
        by_place = [
            class_mean(
                [
                    (
                        label(cell),
                        all(
                            shown(s)[place:][:1] == [s["gold"]] and -place <= len(s["answers"]) for s in cell
                        ),
                    )
                    for cell in cells
                ]
            )
            for place in range(-most, most)
        ]
        floors.append(max(best, *by_place))
    return mean(floors)


def answer_rate(lines, answer):
    def share(line):
        return (line["answers"].index(answer) in line["picked"]) / max(len(line["picked"]), 1)

    return cells_of(lines, lambda cell: mean(map(share, cell))), "share", None


def f1(lines, separators=" "):
    def parts(text):
        return [part.strip() for part in re.split("|".join(map(re.escape, listed(separators))), text)]

    def credit(line):
        said = [] if line.get("truncated") else [part for part in parts(line["prediction"] or "") if part]
        unused = parts(line["gold"])
        wanted = len(unused)
        for part in said:
            if part in unused:
                unused.remove(part)
        hits = wanted - len(unused)
        return hits and 2 / (len(said) / hits + wanted / hits)

    return cells_of(lines, lambda cell: mean(map(credit, cell))), "share", None


def mean_value(lines, scale="real"):
    return cells_of(lines, lambda cell: mean(line["value"] for line in cell)), scale, None


def consistency(lines, same):
    table = []
    for prompt, own in by(lines, lambda line: line["prompt"]).items():
        cells = by(own, lambda line: line["item"]).values()
        for key, group in by(cells, lambda cell: tuple(field(cell[0], tag) for tag in listed(same))).items():
            for a, b in itertools.combinations(group if all(key) else [], 2):
                p, q = every_question(a), every_question(b)
                table.append(
                    ((a[0]["item"], b[0]["item"]), a[0]["cluster"], "", prompt, p * q + (1 - p) * (1 - q))
                )
    return table and (table, "share", 0.5)


def jackknifed(lines, statistic_of, scale, chance):
    """Each item's value is the statistic plus its derivative in the direction of that item's weight."""
    if not any(line["scores"] for line in lines):
        return None
    table = []
    for prompt, own in by(lines, lambda line: line["prompt"]).items():
        statistic, even = statistic_of(own), np.full(len(own), 1 / len(own))
        if statistic is None:
            continue
        for line, step in zip(own, 1e-6 * (np.eye(len(own)) - even), strict=True):
            value = statistic(even) + (statistic(even + step) - statistic(even - step)) / 2e-6
            table.append((line["item"], line["cluster"], "", prompt, value))
    return table and (table, scale, chance)


def above(values):
    return (np.sign(np.subtract.outer(values, values)) + 1) / 2


def auroc(lines, answer):
    def log_odds(line):
        scores = dict(zip(line["answers"], own_scores(line), strict=True))
        return round(scores.pop(answer) - math.log(sum(map(math.exp, scores.values()))), 9)

    def statistic_of(own):
        middle = statistics.median(log_odds(line) for line in own if line["scores"])
        wins = above([log_odds(line) if line["scores"] else middle for line in own])
        yes = np.array([line["gold"] == answer for line in own])
        return (
            (lambda w: (w * yes) @ wins @ (w * ~yes) / (w @ yes) / (w @ ~yes)) if 0 < yes.mean() < 1 else None
        )

    return jackknifed(lines, statistic_of, "area", 0.5)


def spearman(lines, ratings, gap=False):
    def statistic_of(own):
        sides = np.array(
            [[line["scores"], [float(line["tags"][t]) for t in listed(ratings)]] for line in own]
        )
        sides = (sides[..., :1] - sides[..., 1:2]).round(9) if gap else sides
        first, second = (above(sides[:, side].ravel()) for side in (0, 1))

        def statistic(weights):
            weights = weights.repeat(sides.shape[2]) / sides.shape[2]
            (a, c), (_, b) = np.cov(first @ weights, second @ weights, aweights=weights)
            return c / math.sqrt(a * b)

        return statistic

    return jackknifed(lines, statistic_of, "correlation", 0)


METRICS = {f.__name__: f for f in (accuracy, answer_rate, auroc, consistency, mean_value, spearman)}
METRICS["mean_error"] = mean_value
METRICS["f1"] = f1


# Estimates


def variances(table, blocks=None):
    """The mean; its variance from items, from prompts and from the residual; and the sizes."""
    items, clusters, classes, prompts, values = (list(column) for column in zip(*table, strict=True))
    clusters = clusters if len(set(clusters)) > 1 else items
    sizes, met = Counter(dict(zip(items, classes, strict=True)).values()), Counter(items)
    w = np.array(
        [1 / len(sizes) / sizes[label] / met[item] for item, label in zip(items, classes, strict=True)]
    )
    n, y = len(set(clusters)), np.array(values, dtype=float)
    strata = classes if min(sizes.values()) > 1 and n > len(sizes) else [""] * len(y)

    def dummies(*columns):
        keys = list(zip(*columns, strict=True))
        places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
        return np.eye(len(places))[[places[key] for key in keys]]

    def less_mean_of(groups, x):
        return x - groups @ ((groups.T * w) @ x / (w @ groups if x.ndim == 1 else (w @ groups)[:, None]))

    item, effects = dummies(items), dummies(strata, prompts, [blocks and blocks[item] for item in items])
    design, root = less_mean_of(item, effects), np.sqrt(w)
    fit, _, rank, _ = np.linalg.lstsq(design * root[:, None], less_mean_of(item, y) * root, rcond=1e-6)
    rank *= np.abs(design).max() > 1e-9
    cells, freedom = dummies(clusters, prompts), max(n - len(set(strata)), 1)
    errors = (w * (less_mean_of(item, y) - design @ fit)) @ cells
    residual = errors @ errors * len(errors) / max(len(errors) - n - rank, 1)
    totals = [(w * less_mean_of(dummies(strata), x)) @ dummies(clusters) for x in (y, y - effects @ fit)]
    from_items = max(min(total @ total for total in totals) * n / freedom, residual)
    prompt = dummies(prompts)
    shares, contrasts = w @ prompt, (w * less_mean_of(item, y)) @ prompt
    information = (prompt.T * w) @ less_mean_of(item, prompt)
    scale = shares @ shares / (information**2).sum() if len(shares) > 1 else 0
    from_prompts = max(scale * (contrasts @ contrasts - residual * (1 - n / len(errors))), 0)
    counts = 1 / ((w @ dummies(clusters)) ** 2).sum(), 1 / (shares @ shares), freedom
    return w @ y, from_items, from_prompts, residual, *counts


def interval(table, scale, twice=None):
    centre, from_items, from_prompts, residual, n, k, freedom = variances(table)
    if twice == "items":
        from_items, residual, n, freedom = from_items / 2, residual / 2, 2 * n, 2 * freedom + 1
    if twice == "prompts":
        from_items, from_prompts, residual, k = (
            from_items - residual / 2,
            from_prompts / 2,
            residual / 2,
            2 * k,
        )
    t_items, t_prompts, t_k = (stats.t.ppf(0.975, max(df, 0.9)) for df in (freedom, 0.75 * (k - 1), k))
    items, prompts = (
        t_items**2 * from_items,
        max(t_prompts**2 * from_prompts, (t_prompts - t_k) ** 2 / 2 * residual),
    )
    if scale not in BOUNDS:
        values = [cell[4] for cell in table]
        span = max(map(abs, values)) if scale == "real" else 1
        if scale == "real" and len({cell[0] for cell in table}) >= 5 and max(values) - min(values) > 1e-9:
            span = min(span, max(values) - min(values))
        half, limit = (
            max(math.sqrt(items + prompts), -math.log(0.05) * span / n),
            math.inf if scale == "real" else 1,
        )
        return [max(centre - half, -limit), min(centre + half, limit)]
    low, high = BOUNDS[scale]
    p, items, prompts = (centre - low) / (high - low), items / (high - low) ** 2, prompts / (high - low) ** 2
    outcomes = min(p, 1 - p) * len(table) * (2 if twice else 1)
    growing = items + prompts * outcomes / (outcomes + 10)

    def outside(truth):
        return (truth - p) ** 2 - items - prompts - growing * (truth * (1 - truth) / (p * (1 - p)) - 1)

    ends = [p, p] if items + prompts < 1e-20 else [optimize.brentq(outside, p, end) for end in (-50, 50)]
    room = max(1 - 0.025 ** (1 / n), 0.05 * (1 - 0.025 ** (1 / k)) * (k > 1.0001))
    ends = max(min(ends[0], p * (1 - room)), 0), min(max(ends[1], p + room * (1 - p)), 1)
    return [low + (high - low) * end for end in ends]


def precision(table, scale, floor):
    now, items, prompts = (np.ptp(interval(table, scale, twice)) / 2 for twice in (None, "items", "prompts"))
    several = len({cell[3] for cell in table}) > 1
    return {
        "limited_by": "items" if several and items <= prompts + 1e-12 else "prompts",
        "half_width": now,
        "with_twice_the_items": items,
        "with_twice_the_prompts": prompts if several else None,
    }


def prompt_means(table, blocks):
    """Plain means in a whole table. In a sparse one, effects that are fitted, shrunk and stretched."""
    columns, rows = by(table, lambda cell: cell[3]), by(table, lambda cell: cell[0])
    if len(table) == len(columns) * len(rows):
        return {name: class_mean([(c[2], c[4]) for c in own]) for name, own in columns.items()}
    names, classes, clusters = list(columns), by(table, lambda cell: cell[2]), {cell[1] for cell in table}
    sizes = {label: len({cell[0] for cell in own}) for label, own in classes.items()}
    strata = classes.values() if min(sizes.values()) > 1 and len(clusters) > len(sizes) else [table]
    if not blocks or len(table) / len(names) < 2 * len({blocks.get(item) for item in rows}):
        blocks = None
    strata = [part for own in strata for part in by(own, lambda cell: blocks and blocks[cell[0]]).values()]
    k, (centre, _, _, residual, *_) = len(names), variances(table, blocks)
    effects, noise, fitted, squared_weights = np.zeros(k), np.zeros(k), 0, 0
    for own in strata:
        w = np.array([1 / len(sizes) / sizes[cell[2]] / len(rows[cell[0]]) for cell in own])
        design = np.array(
            [[(c[3] == name) - mean(o[3] == name for o in rows[c[0]]) for name in names] for c in own]
        )
        inverse = np.linalg.pinv((design.T * w) @ design, rcond=1e-9)
        effects += w.sum() * inverse @ (design.T * w) @ [cell[4] for cell in own]
        whole_table = (1 - 1 / k) / len({cell[0] for cell in own})
        noise += w.sum() ** 2 * np.maximum(inverse.diagonal() * (w @ w) / w.sum() - whole_table, 0)
        fitted, squared_weights = fitted + np.linalg.matrix_rank(design), squared_weights + w @ w
    draws = 1 if len(clusters) > 1 else 0
    if len({(cell[draws], cell[3]) for cell in table}) - len({cell[draws] for cell in table}) - fitted < k:
        return {}
    noise *= residual / squared_weights
    if (signal := effects.var(ddof=1) - noise.mean()) <= 0:
        return {} if residual > 1e-18 else dict.fromkeys(names, centre)
    return dict(
        zip(names, centre + stats.zscore(effects / (signal + noise), ddof=1) * signal**0.5, strict=True)
    )


def estimate(table, scale, floor, labels):
    limits = BOUNDS.get(scale, (-1, 1) if scale == "difference" else (-math.inf, math.inf))
    blocks = None if scale in ("area", "correlation") else labels
    by_prompt = {name: float(np.clip(value, *limits)) for name, value in prompt_means(table, blocks).items()}
    items = by(table, lambda cell: cell[0]).values()
    return {
        "n_items": len(items),
        "n_prompts": len({cell[3] for cell in table}),
        "mean": class_mean([(own[0][2], mean(cell[4] for cell in own)) for own in items]),
        "sd": statistics.stdev(by_prompt.values()) if len(by_prompt) > 1 else None,
        "min": min(by_prompt.values(), default=None),
        "max": max(by_prompt.values(), default=None),
        "ci95": interval(table, scale),
        "by_prompt": by_prompt,
        "floor": floor,
    }


# Rules


def under_rule(lines, rule, kind_rule):
    """The lines as they would be if the rule's scores were the model's."""

    def normalised(line, how):
        lengths = {"per_token": line["tokens"], "per_character": [len(c.strip()) for c in line["choices"]]}
        return np.array(own_scores(line)) / lengths.get(how, 1)

    def shares(line):
        return dict(zip(offered(line), special.log_softmax(normalised(line, kind_rule)), strict=True))

    def offered(line):
        if not line.get("lettered"):
            return line["answers"]
        return list(zip(line["choices"], line["answers"], strict=True)) if same_texts else line["choices"]

    same_texts = len({frozenset(line["answers"] or ()) for line in lines}) == 1

    def group(line):
        return line["prompt"], line["question"], line["condition"], len(line["choices"])

    preferences = {
        key: {
            answer: mean(share for _, share in found)
            for answer, found in by(
                [pair for line in own for pair in shares(line).items()], lambda pair: pair[0]
            ).items()
        }
        for key, own in by([line for line in lines if line["scores"] and rule == "calibrated"], group).items()
    }
    for line in lines:
        if not line["scores"]:
            yield line | {"calibrated": rule == "calibrated"}
            continue
        scores = normalised(line, rule)
        if rule == "pmi":
            scores -= own_scores(line | {"scores": line["baseline"]})
        if rule == "calibrated":
            scores = np.round([share - preferences[group(line)][a] for a, share in shares(line).items()], 9)
        picked = np.flatnonzero(scores == max(scores)).tolist()
        gold = line["answers"].index(line["gold"]) if line["answers"] else 0
        changed = {
            "scores": list(scores),
            "prefixes": [],
            "picked": picked,
            "correct": (gold in picked) / len(picked),
        }
        yield line | changed | {"calibrated": rule == "calibrated"}


# The whole result


def figures(lines, metrics, slices, lowest_mass, bank=None, kind_rule="sum", labels=None):
    """`metrics` and `slices` are as in the task file. `lowest_mass` is None where no answers are offered."""
    conditions = list(by(lines, lambda line: line["condition"]))
    main = "default" if "default" in conditions else "blind"

    def measured(metric, part=None, condition=None):
        options = dict(metric.get("options", {}))
        selected = list(under_rule(lines, options.pop("rule"), kind_rule)) if "rule" in options else lines
        selected = [line for line in selected if not part or line["tags"][part[0]] == part[1]]
        where = {name: listed(values) for name, values in metric.get("where", {}).items()}
        where = {"prompt": bank} | where if bank else where
        where["condition"] = (
            [condition] if condition else [c.replace("default", main) for c in where.get("condition", [main])]
        )
        kept = [
            line for line in selected if all(field(line, name) in values for name, values in where.items())
        ]
        found = kept and METRICS[metric.get("use", "accuracy")](kept, **options)
        if not found:
            return None
        is_part = part or where.keys() - {"prompt", "condition", "question"}
        chance = None if is_part and found[2] is not None and math.isclose(found[2], 1) else found[2]
        return *found[:2], metric.get("floor", chance)

    headline = next(iter(metrics.values()))
    tables = {name: measured(metric) for name, metric in metrics.items()}
    for name, found in tables.items():
        cells = found[0] if found and found[1] in ("area", "correlation") else []
        items, prompts = (len({cell[place] for cell in cells}) for place in (0, 3))
        if metrics[name] is not headline and len(cells) < min(items, 15) * prompts:
            tables[name] = None
    scored = [line for line in lines if line["scores"]]
    offered = {frozenset(line["choices" if line.get("lettered") else "answers"] or ()) for line in lines}
    if scored and lines[0]["answers"] and (len(offered) == 1 or {"lettered", "order"} <= lines[0].keys()):
        met = [
            len({line["item"] for line in own}) for own in by(scored, lambda line: line["prompt"]).values()
        ]
        base = headline if headline.get("use", "accuracy") == "accuracy" else {}
        calibrated = {
            "where": base.get("where", {}),
            "options": base.get("options", {}) | {"rule": "calibrated"},
        }
        tables = {next(iter(metrics)): None, "calibrated": min(met) >= 20 and measured(calibrated)} | tables
    result = {
        "metrics": {name: estimate(*table, labels) for name, table in tables.items() if table},
        "undefined": [name for name, table in tables.items() if not table],
        "slices": {
            tag: {
                value: estimate(*table, labels)
                for value in {line["tags"][tag] for line in lines}
                if (table := measured(headline, (tag, value)))
            }
            for tag in slices
        },
        "conditions": {name: estimate(*measured(headline, condition=name), labels) for name in conditions},
        "gains": {},
        "precision": precision(*measured(headline)),
        "prompts_per_item": max(Counter(cell[0] for cell in measured(headline)[0]).values()),
    }
    for (name, metric), other in itertools.product(metrics.items(), conditions):
        if other != main and metric.get("gain", metric is headline and other in CONTROLS):
            (ours, scale, _), theirs = (measured(metric, condition=each) for each in (main, other))
            gaps = [(*a[:4], a[4] - b[4]) for a, b in zip(ours, theirs[0], strict=True)]
            gain = estimate(gaps, "difference" if scale in ("share", "area") else "real", None, labels)
            result["gains"].setdefault(name, {})[other] = gain | {
                "control_mean": estimate(*theirs, labels)["mean"]
            }
    return next(iter(result["metrics"].values())) | result | diagnostics(lines, main, lowest_mass, bank)


def diagnostics(lines, main, lowest_mass, bank):
    own = [line for line in lines if line["condition"] == main]
    counted = [line for line in lines if line["condition"] == main or line["condition"] not in CONTROLS]
    prompts = by(own, lambda line: line["prompt"])

    def answers(cell):
        return [line["prediction"] if not line["choices"] else line["picked"] for line in cell]

    agreeing = [
        len({str(answers(cell)) for cell in by(item, lambda line: line["prompt"]).values()}) == 1
        for item in by(
            [line for line in own if not bank or line["prompt"] in bank], lambda line: line["item"]
        ).values()
    ]
    invalid = [not (line["picked"] or line["prediction"] or line.get("truncated")) for line in counted]
    has_mass = lowest_mass is not None and any(line["scores"] for line in own)
    return {
        "prompt_agreement": mean(agreeing) if len(prompts) > 1 and own[0]["gold"] is not None else None,
        "ties": sum(len(line["picked"]) > 1 for line in counted),
        "truncated": sum(line.get("truncated", False) for line in lines),
        "invalid_rate": mean(invalid) if any("reply" in line for line in counted) else None,
        "answer_mass": {
            name: mean(sum(map(math.exp, own_scores(line))) if line["scores"] else 0 for line in group)
            for name, group in prompts.items()
        }
        if has_mass
        else None,
    }
