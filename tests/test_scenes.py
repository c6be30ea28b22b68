"""The drawn picture sets: their balance, their storage, and that the pixels show what the captions say."""

import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

from grounded_bench.utils.folders import cache_folder
from grounded_bench_tasks.scenes import events, layouts, spatial
from grounded_bench_tasks.scenes.canvas import SIZE, Backdrop
from grounded_bench_tasks.scenes.store import stored
from support import SUBMITTED, run

KEY = "#00ffff"
"""A colour that no drawing uses."""


class Drawn(NamedTuple):
    cache: Path
    spatial: list
    events: list


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GROUNDED_BENCH_CACHE", str(cache))
        return Drawn(cache, *([row.values for row in module.load(())] for module in (spatial, events)))


def pixels(path):
    with Image.open(path) as image:
        assert (image.format, image.mode, image.size) == ("PNG", "RGB", (SIZE, SIZE))
        return np.asarray(image)


def test_spatial_counts(drawn):
    assert len({row["id"] for row in drawn.spatial}) == len(drawn.spatial) == 336
    assert list(Counter(row["axis"] for row in drawn.spatial).values()) == [48] * 7
    assert list(Counter((row["relation"], row["answer"]) for row in drawn.spatial).values()) == [12] * 28
    assert len({thing for scene in spatial.scenes() for thing in (scene.subject, scene.landmark)}) == 23
    assert all(isinstance(value, str) for row in drawn.spatial + drawn.events for value in row.values())


@pytest.mark.parametrize(("held", "varied"), [("caption", "picture"), ("picture", "caption")])
def test_neither_caption_nor_picture_alone_tells_the_answer(drawn, held, varied):
    groups = defaultdict(list)
    for row in drawn.spatial:
        groups[row[held]].append(row)
    for one, other in groups.values():
        assert {one["answer"], other["answer"]} == {"Yes", "No"}
        assert one[varied] != other[varied]
        assert one["scene"] == other["scene"]
        assert one["opposite"] == other["caption" if held == "picture" else "opposite"]


class Outline:
    """Where one object leaves paint when it is drawn alone. Rows count downwards."""

    def __init__(self, placed):
        self.placed = placed
        self.colours = np.asarray(layouts.paint(Backdrop(KEY, KEY, 0), (replace(placed, grounded=False),)))
        self.mask = differs(self.colours, self.colours[0, 0])
        rows, columns = np.flatnonzero(self.mask.any(1)), np.flatnonzero(self.mask.any(0))
        self.top, self.bottom, self.left, self.right = rows[0], rows[-1], columns[0], columns[-1]

    def visible(self, picture):
        return 1 - differs(picture, self.colours)[self.mask].mean()


def differs(one, other):
    unequal = one != other
    return unequal[..., 0] | unequal[..., 1] | unequal[..., 2]


def holds(relation, a, b, picture):
    gap = max(a.left - b.right, b.left - a.right)
    within = b.left < a.left and a.right < b.right
    overlap = a.mask & b.mask
    uppermost = differs(picture, b.colours)[overlap].sum() > differs(picture, a.colours)[overlap].sum()
    towards = (b.left > a.left) == (a.placed.facing == 1)
    return {
        "to the left of": a.right < b.left,
        "to the right of": a.left > b.right,
        "above": a.bottom < b.top and gap < 0,
        "below": a.top > b.bottom and gap < 0,
        "on top of": within and uppermost and a.bottom < b.bottom - 100,
        "under": within and not overlap.any() and b.top < a.top and b.bottom - 20 < a.bottom < b.bottom,
        "inside": within and a.bottom < b.bottom and a.visible(picture) < 0.8,
        "outside": gap > 10,
        "in front of": uppermost and a.bottom > b.bottom,
        "behind": overlap.any() and not uppermost and a.bottom < b.bottom,
        "close to": -5 < gap < 25,
        "far from": gap > 240,
        "facing": gap > 0 and towards,
        "facing away from": gap > 0 and not towards,
    }[relation]


@pytest.mark.parametrize("axis", spatial.AXES, ids=lambda axis: axis.name)
def test_the_pixels_bear_out_every_answer(drawn, axis):
    for scene in (scene for scene in spatial.scenes() if scene.axis is axis):
        rows = [row for row in drawn.spatial if row["scene"] == scene.id]
        for layout, about in zip(scene.layouts, (rows[:2], rows[2:]), strict=True):
            outlines = {placed.thing.name: Outline(placed) for placed in layout}
            for row in about:
                picture, words = pixels(row["picture"]), row["caption"].rstrip(".").split()
                a, b = outlines[words[1]], outlines[words[-1]]
                assert holds(" ".join(words[3:-2]), a, b, picture) == (row["answer"] == "Yes"), row
                for outline in (a, b):
                    assert outline.visible(picture) > 0.35, row
                    assert 0 < min(outline.left, outline.top) < max(outline.right, outline.bottom) < SIZE - 1


def test_events_are_balanced_role_reversals(drawn):
    assert list(Counter(row["action"] for row in drawn.events).values()) == [12] * 5
    assert len({row["id"] for row in drawn.events}) == 60
    assert len({row[key] for row in drawn.events for key in ("sentence_1", "sentence_2")}) == 120
    for row in drawn.events:
        _, agent, *_, patient = row["sentence_1"].rstrip(".").split()
        assert row["sentence_2"] == f"The {patient} is {row['action']} the {agent}."
    mirrorings = Counter((one.action, one.facing, other.facing) for _, one, other in events.items())
    assert list(mirrorings.values()) == [3] * 20


AGENT_LIES = {
    "chasing": (-1, 0),
    "pushing": (-1, 0),
    "pulling": (1, 0),
    "riding": (0, -1),
    "carrying": (-1, 0),
}
"""From the patient's head to the agent's, as (forwards, down)."""


def test_each_sentence_names_the_character_in_the_agents_place(drawn):
    def head(event, role, picture):
        """The centre of what changes in the stored picture when this character's head is left out."""
        headless = replace(getattr(event, role), head=lambda pen, mood: None)
        rows, columns = np.nonzero(differs(picture, np.asarray(replace(event, **{role: headless}).paint())))
        return np.array([columns.mean() * event.facing, rows.mean()])

    for row, (_, *pair) in list(zip(drawn.events, events.items(), strict=True))[::3]:
        for number, event in enumerate(pair, 1):
            picture = pixels(row[f"picture_{number}"])
            assert row[f"sentence_{number}"].split()[1] == event.agent.name
            offset = head(event, "agent", picture) - head(event, "patient", picture)
            assert offset @ AGENT_LIES[row["action"]] > 60, row


def test_pictures_are_distinct_and_whole(drawn):
    paths = {row[key] for row in drawn.spatial + drawn.events for key in row if key.startswith("picture")}
    assert paths == {str(path) for path in drawn.cache.glob("drawn/*/*")}
    digests = set()
    for path in paths:
        picture = pixels(path)
        digests.add(hash(picture.tobytes()))
        # Nothing is cut off by the frame, which leaves only the sky and the ground along it.
        assert len(np.unique(np.concatenate([picture[0], picture[:, 0], picture[:, -1]]), axis=0)) <= 3, path
    assert len(digests) == 168 + 120


def test_another_process_draws_the_same_bytes_and_only_on_loading(drawn):
    script = (
        "from grounded_bench.utils.folders import cache_folder\n"
        "from grounded_bench_tasks.scenes import events, spatial\n"
        "assert not cache_folder().exists()\n"
        "list(events.load(())), list(spatial.load(()))"
    )
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | {"PYTHONHASHSEED": "1"})
    for path in drawn.cache.rglob("*.png"):
        assert (cache_folder() / path.relative_to(drawn.cache)).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("task", ["spatial_scenes", "event_scenes"])
def test_the_submitted_results_were_shown_the_pictures_that_are_drawn_here(
    drawn, scripted, monkeypatch, task
):
    monkeypatch.setenv("GROUNDED_BENCH_CACHE", str(drawn.cache))
    here = run(task, "scripted", controls="none")[0]["provenance"]["data_sha256"]
    submitted = [json.loads(path.read_text()) for path in SUBMITTED.glob(f"*/{task}-*/results.json")]
    assert len(submitted) >= 2
    assert all(result["provenance"]["data_sha256"] == here for result in submitted)


def test_a_stored_picture_is_not_drawn_again():
    path = stored("dot", lambda: Image.new("RGB", (1, 1)))
    assert stored("dot", lambda: pytest.fail("drawn twice")) == path


def test_an_interrupted_write_leaves_no_file():
    class Interrupted:
        def save(self, file, *args, **options):
            file.write(b"half")
            assert not list(cache_folder().rglob("*.png"))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stored("dot", Interrupted)
    assert not [path for path in cache_folder().rglob("*") if path.is_file()]
