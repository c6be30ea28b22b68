"""A whole run of VSR, on stand-ins for its photographs, from the command to a ranked row on the site."""

import json
import re
import shutil
from functools import cache
from pathlib import Path
from statistics import fmean

import pytest
from PIL import Image

from grounded_bench import evaluate
from grounded_bench.cli import main
from grounded_bench.requests import Response
from world import rows_in


def test_a_whole_run_of_vsr_is_submitted_and_ranked_with_its_gain_from_seeing(published, scripted):
    # The published folder may hold some of the real pictures, which would go before their stand-ins.
    data_dir = Path("data")
    shutil.copytree(published("vsr") / "vsr", data_dir / "vsr", ignore=shutil.ignore_patterns("images"))
    lines = [json.loads(line) for line in (data_dir / "vsr/random/test.jsonl").read_text().splitlines()]
    Path("coco").mkdir()
    names = sorted({line["image"] for line in lines})
    truth = {(line["image"], line["caption"]): line["label"] for line in lines}
    for number, name in enumerate(names):
        Image.new("RGB", (1, 1), (*divmod(number, 256), 0)).save(Path("coco", name), "PNG")

    @cache
    def name_of(picture):
        high, low, _ = picture.open().getpixel((0, 0))
        return names[256 * high + low]

    def respond(requests):
        """It is right if it is shown the caption's own picture, but for cats. Otherwise it says Yes."""
        for request in requests:
            caption = request.statements[0]
            yes = not request.picture or "cat" in caption or truth[name_of(request.picture), caption]
            yield {request: Response(request.text, request.answers, (-2.0 + 1.5 * yes, -1.0), None, "script")}

    scripted.respond = respond
    evaluate("vsr", "scripted", data_dir=data_dir, image_dir="coco", no_cache=True)
    assert main(["submit", "results"]) == 0
    assert main(["leaderboard", "leaderboard/results", "--output_path", "site"]) == 0

    seen = fmean(line["label"] or "cat" not in line["caption"] for line in lines)
    blind = fmean(line["label"] for line in lines)
    [row] = json.loads(Path("site/data/leaderboard.json").read_text())
    assert [row[key] for key in ("n_items", "n_prompts", "rank_best", "unranked_because")] == [
        2195,
        36,
        1,
        "",
    ]
    assert [row[key] for key in ("mean", "floor", "gain_blind", "human")] == pytest.approx(
        [seen, blind, seen - blind, 0.954]
    )
    ours, people, best, *_ = rows_in(Path("site/tasks/vsr.html").read_text(encoding="utf-8"), "Accuracy")
    assert re.match(rf"1 scripted .* 2,195 items, 36 prompts {seen:.3f} ", ours)
    assert (people, best) == ("People 0.954", "LXMERT published: Liu et al., fine-tuned 0.701")
    [gain] = rows_in(Path("site/index.html").read_text(encoding="utf-8"), "Does seeing the picture help?")
    assert re.fullmatch(rf"scripted VSR, against blind \+{seen - blind:.3f} .* better", gain)
