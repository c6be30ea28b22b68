"""Decoding, finding and fetching pictures."""

import io
import shutil
import socket
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler

import numpy as np
import pytest
from PIL import Image

from grounded_bench import BenchError
from grounded_bench.data.pictures.picture import decode
from support import run
from tiny_vision import noise

ROWS = "claim,answer,picture\n" + "".join(
    f"Claim {i}.,{'No' if i % 2 else 'Yes'},{i}.png\n" for i in range(12)
)


def saved(image, form, **options):
    image.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def drawing():
    """A black bar and a grey one on white, not symmetric under any turn."""
    pixels = np.full((16, 32), 255, np.uint8)
    pixels[:8, :8], pixels[8:, 16:24] = 0, 128
    return Image.fromarray(pixels)


def ink_on_nothing(mode):
    return Image.merge("LA", [Image.new("L", (32, 16), 0), drawing().point(lambda v: 255 - v)]).convert(mode)


def palette_with_hole():
    image = drawing().point(lambda v: {0: 0, 128: 1}.get(v, 2)).convert("P")
    image.putpalette([0, 0, 0, 128, 128, 128, 0, 0, 0])
    return saved(image, "PNG", transparency=2)


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(drawing().rotate(90, expand=True), "JPEG", exif=exif, quality=100)


@pytest.mark.parametrize(
    "content",
    [
        saved(drawing(), "PNG"),
        saved(drawing().convert("CMYK"), "JPEG", quality=100),
        saved(drawing().convert("P"), "GIF"),
        saved(Image.fromarray(np.asarray(drawing()).astype(np.uint16) * 257), "PNG"),
        saved(ink_on_nothing("RGBA"), "PNG"),
        saved(ink_on_nothing("LA"), "PNG"),
        palette_with_hole(),
        turned(),
    ],
    ids=["grey", "cmyk", "palette", "16-bit", "rgba", "la", "transparent-palette", "exif"],
)
def test_a_file_looks_to_the_model_as_it_does_to_a_person(content):
    seen = np.asarray(decode(content, "x"), dtype=float)
    assert seen == pytest.approx(np.asarray(drawing().convert("RGB"), dtype=float), abs=3)


@pytest.fixture
def task(make_task):
    folder = make_task(ROWS, image="{{ picture }}")
    for index in range(12):
        noise(folder / f"{index}.png", index)
    return folder


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[: len(content) // 2], "7.png is damaged"),
        (lambda _: b"<html>Not found</html>", "7.png is not a picture"),
        (lambda _: saved(Image.new("1", (9000, 8000)), "PNG"), "7.png is over the limit of 64 megapixels"),
        (lambda _: saved(Image.new("1", (20000, 20000)), "PNG"), "7.png is over the limit of 64 megapixels"),
    ],
)
def test_a_bad_picture_is_named_and_what_was_scored_is_kept(task, tiny_llava, monkeypatch, damage, message):
    good, options = (
        (task / "7.png").read_bytes(),
        {"model_args": f"pretrained={tiny_llava}", "controls": "none"},
    )
    (task / "7.png").write_bytes(damage(good))
    with pytest.raises(BenchError, match=message):
        run(task, "llava", **options)
    (task / "7.png").write_bytes(good)
    opened = []
    monkeypatch.setattr(
        "grounded_bench.data.pictures.picture.decode", lambda *args: opened.append(args) or decode(*args)
    )
    assert run(task, "llava", **options)[0]["n_items"] == 12
    assert len(opened) == 5


def test_a_file_over_the_size_limit_is_refused_unread(task, scripted):
    with (task / "3.png").open("wb") as file:
        file.truncate(10**11)
    with pytest.raises(BenchError, match=r"3\.png is over the limit of 100 MB"):
        run(task, "scripted")


def test_missing_pictures_are_an_error_that_counts_them(task, scripted):
    for name in ("2.png", "5.png"):
        (task / name).unlink()
    with pytest.raises(BenchError, match=r"2 of 12 pictures are missing, such as 2\.png, 5\.png"):
        run(task, "scripted")
    assert not scripted.asked
    result, samples = run(task, "scripted", allow_missing_images=True)
    assert result["partial"] == ["2 items lack their pictures", "10 of 12 items"]
    assert not {"3", "6"} & {sample["item"] for sample in samples}


def test_the_cache_knows_a_picture_by_its_content(task, scripted):
    run(task, "scripted")
    scripted.asked.clear()
    (task / "0.png").rename(task / "renamed.png")
    (task / "items.csv").write_text(ROWS.replace(",0.png", ",renamed.png"))
    noise(task / "1.png", 99)
    run(task, "scripted")
    assert {request.picture.origin for request in scripted.asked} == {str(task / "1.png")}


@pytest.mark.parametrize("drawn", [True, False])
def test_a_result_knows_drawn_pictures_by_their_pixels(make_task, scripted, drawn):
    task = make_task(ROWS, image="{{ picture }}", image_drawn=drawn)
    for index in range(1, 12):
        noise(task / f"{index}.png", index)

    def hash_with(pixels, level):
        Image.fromarray(pixels).save(task / "0.png", compress_level=level)
        return run(task, "scripted")[0]["provenance"]["data_sha256"]["pictures"]

    black = np.zeros((8, 32, 3), np.uint8)
    speckled = black.copy()
    speckled[7, 31, 2] = 1
    first = hash_with(black, 1)
    assert (hash_with(black, 0) == first) == drawn
    assert first not in (hash_with(speckled, 1), hash_with(black.reshape(32, 8, 3), 1))


def test_pictures_are_found_in_a_named_folder_or_zip_at_any_depth(task, scripted, tmp_path):
    expected, elsewhere = run(task, "scripted")[0]["provenance"]["data_sha256"], tmp_path / "coco/train2017"
    elsewhere.mkdir(parents=True)
    for path in list(task.glob("*.png")):
        path.rename(elsewhere / path.name.upper())
    archive = shutil.make_archive("pictures", "zip", tmp_path / "coco")
    with zipfile.ZipFile(archive, "a") as file:
        file.writestr("__MACOSX/train2017/._0.PNG", "junk")
    for place in (tmp_path / "coco", archive):
        assert run(task, "scripted", image_dir=place)[0]["provenance"]["data_sha256"] == expected
    noise(tmp_path / "coco/other/4.png", 99)
    with pytest.raises(BenchError, match=r"'4\.png' could be .* which differ"):
        run(task, "scripted", image_dir=tmp_path / "coco")
    with pytest.raises(BenchError, match="neither a folder nor a zip"):
        run(task, "scripted", image_dir="nowhere")


def test_a_picture_in_another_subfolder_does_not_stand_in(make_task, scripted, tmp_path):
    noise(tmp_path / "pets/cats/1.png", 0)
    with pytest.raises(BenchError, match="1 of 1 pictures are missing"):
        run(make_task(image="dogs/1.png"), "scripted", image_dir=tmp_path / "pets")
    assert run(make_task(image="cats/1.png"), "scripted", image_dir=tmp_path / "pets")[0]["n_items"] == 4


@pytest.fixture
def remote(make_task, serve, tmp_path, monkeypatch):
    """A task whose pictures lie on a server, with a list of faults for each."""
    monkeypatch.setattr("grounded_bench.data.pictures.fetching.FIRST_WAIT", 0.001)
    hits, faults, together = Counter(), {}, threading.Barrier(2)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path[1:]
            hits[name] += 1
            fault = faults[name].pop() if faults.get(name) else None
            body = noise(tmp_path / "server" / name, int(name[:-4])).read()
            if fault == "wait":
                together.wait(10)
            self.send_response(fault if isinstance(fault, int) else 200)
            self.send_header("Content-Length", str(40 if fault == "half" else len(body)))
            self.end_headers()
            self.wfile.write(body[:40] if fault in ("half", "cut") else body)

        def log_message(self, *args):
            pass

    download = {"url": serve(Handler) + "/{{ picture }}", "folder": "set/images"}
    return make_task(ROWS, image="{{ picture }}", image_download=download), hits, faults


def test_only_needed_pictures_are_fetched_in_parallel_and_with_retries(remote, scripted):
    task, hits, faults = remote
    _, samples = run(task, "scripted", limit=2)
    assert hits == Counter({sample["pictures"][0] for sample in samples if "pictures" in sample})
    a, b, c, d = sorted({f"{i}.png" for i in range(12)} - set(hits))[:4]
    faults.update({a: [503, "cut"], b: ["half"], c: ["wait"], d: ["wait"]})
    assert run(task, "scripted")[0]["partial"] == []
    assert hits == Counter({f"{i}.png": 1 for i in range(12)} | {a: 3, b: 2})


def test_a_failed_download_is_counted_and_the_rerun_fetches_only_it(remote, scripted, tmp_path):
    task, hits, faults = remote
    faults.update({"3.png": [404], "4.png": ["half"] * 3})
    with pytest.raises(BenchError, match=r"(?s)2 of 12 pictures are missing.*The server answered 404"):
        run(task, "scripted", data_dir="data")
    assert len(list((tmp_path / "data/set/images").iterdir())) == 10
    hits.clear()
    run(task, "scripted", data_dir="data")
    assert hits == {"3.png": 1, "4.png": 1}


def test_nothing_is_downloaded_for_a_named_folder_a_partial_run_or_a_text_model(remote, scripted, tmp_path):
    task, hits, _ = remote
    noise(tmp_path / "mine/0.png", 0)
    with pytest.raises(BenchError, match="11 of 12 pictures are missing"):
        run(task, "scripted", image_dir="mine")
    with pytest.raises(BenchError, match="No item has its pictures"):
        run(task, "scripted", allow_missing_images=True)
    scripted.sees = False
    run(task, "scripted")
    assert not hits


def test_with_no_network_it_gives_up_early(make_task, scripted, monkeypatch):
    monkeypatch.setattr("grounded_bench.data.pictures.fetching.FIRST_WAIT", 0.02)
    tried, connect = [], socket.socket.connect
    monkeypatch.setattr(socket.socket, "connect", lambda self, to: tried.append(to) or connect(self, to))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        download = {
            "url": f"http://127.0.0.1:{closed.getsockname()[1]}/{{{{ picture }}}}",
            "folder": "images",
        }
        rows = "claim,answer,picture\n" + "".join(f"c,Yes,{i}.png\n" for i in range(300))
        with pytest.raises(BenchError, match=r"(?s)300 of 300 pictures are missing.*transfer failed"):
            run(make_task(rows, image="{{ picture }}", image_download=download), "scripted")
    assert 0 < len(tried) < 150
