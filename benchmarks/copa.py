"""Compare `copa` with lm-eval's own COPA task on SuperGLUE's 100 validation questions.

python benchmarks/copa.py openai-community/gpt2

lm-eval runs its own task file, but reads the questions from a local copy in SuperGLUE's form.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import lm_eval
from lm_eval.tasks import TaskManager

from grounded_bench import Catalog, evaluate
from grounded_bench.utils.folders import data_folder

Scores = dict[str, list[float]]


def ours(model: str, folder: Path) -> Scores:
    result = evaluate(
        "copa",
        "hf",
        model_args={"pretrained": model},
        task_args="pairs=100",
        prompts="lm_eval",
        output_path=folder,
    )["copa"]
    lines = map(json.loads, (folder / result["folder"] / "samples.jsonl").read_text().splitlines())
    print(f"grounded-bench: {result['metrics']['superglue']['mean']:.2f}")
    return {line["item"]: line["scores"] for line in lines if line["tags"]["superglue"] == "yes"}


def theirs(model: str, folder: Path) -> Scores:
    xml = data_folder(None) / Catalog().tasks["copa"].keys["data"][0]["path"]
    with (data := folder / "validation.jsonl").open("w") as lines:
        for item in ElementTree.parse(xml).getroot():
            if 400 < int(item.attrib["id"]) <= 500:
                doc = dict(zip(("premise", "choice1", "choice2"), (part.text for part in item), strict=True))
                label = int(item.attrib["most-plausible-alternative"]) - 1
                more = {"id": item.attrib["id"], "question": item.attrib["asks-for"], "label": label}
                print(json.dumps(doc | more), file=lines)
    task = {
        "include": str(Path(lm_eval.__file__).parent / "tasks/super_glue/copa/default.yaml"),
        "task": "copa",
        "dataset_path": "json",
        "dataset_name": None,
        "dataset_kwargs": {"data_files": {"validation": str(data)}, "cache_dir": str(folder)},
        "training_split": None,
    }
    (folder / "copa.yaml").write_text(json.dumps(task))
    found = lm_eval.simple_evaluate(
        "hf",
        {"pretrained": model, "dtype": "float32"},
        ["copa"],
        batch_size=16,
        device="cpu",
        task_manager=TaskManager(include_path=str(folder), include_defaults=False),
    )
    print(f"lm-eval: {found['results']['copa']['acc,none']:.2f}")
    return {
        line["doc"]["id"]: [score for score, _ in line["filtered_resps"]] for line in found["samples"]["copa"]
    }


def main(model: str) -> int:
    with TemporaryDirectory() as folder:
        one, other = ours(model, Path(folder)), theirs(model, Path(folder))
    same = sum((one[item][0] > one[item][1]) == (scores[0] > scores[1]) for item, scores in other.items())
    gap = max(abs(a - b) for item in other for a, b in zip(one[item], other[item], strict=True))
    print(f"The same prediction on {same} of {len(other)} questions. Scores differ by at most {gap:.0e}.")
    return int(same != 100)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
