"""Peak memory of the whole command on 200 and on 2,000 photograph-sized pictures, with a tiny LLaVA.

python benchmarks/memory.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TESTS = Path(__file__).parent.parent / "tests"
PREPARE = """
import pathlib, sys, tiny_vision
folder = pathlib.Path(sys.argv[1])
tiny_vision.save(folder / "model", "llava")
for index in range(2000):
    tiny_vision.noise(folder / f"{index}.jpg", index, (640, 480))
"""
TASK = """
name: many
kind: choice
data: items.csv
image: "{{ picture }}"
choices: ["Yes", "No"]
gold: "{{ answer }}"
prompts:
  plain: "Is it {{ claim }}?"
  quoted: 'Is "{{ claim }}" true?'
"""


def peak_megabytes(folder: Path, count: int) -> float:
    command = [sys.executable, "-m", "grounded_bench", "--tasks", "many", "--model", "llava", "--no_cache"]
    command += ["--model_args", "pretrained=model", "--include_path", ".", "--limit", str(count)]
    start, process = time.perf_counter(), subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The run failed.")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{count} pictures: {peak:.0f} MB, {time.perf_counter() - start:.0f} s", flush=True)
    return peak


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, "-c", PREPARE, name], cwd=TESTS, check=True)
        (folder / "task.yaml").write_text(TASK)
        rows = (f"{index}.jpg,number {index},{'Yes' if index % 2 else 'No'}\n" for index in range(2000))
        (folder / "items.csv").write_text("picture,claim,answer\n" + "".join(rows))
        few, many = (peak_megabytes(folder, count) for count in (200, 2000))
    print(f"Growth: {many / few - 1:+.0%}")


if __name__ == "__main__":
    main()
