"""Generation tasks: batched replies equal those of transformers on one text, and are graded exactly."""

import pytest
import torch

import tiny
from grounded_bench.requests import Generate, Response
from plain import Plain
from support import answer, load, run


@pytest.mark.parametrize("model_type", ["gpt2", "llama", "bloom"])
def test_batched_replies_equal_one_at_a_time(tmp_path, model_type):
    folder = tiny.save(tmp_path / "model", model_type)
    plain = Plain(folder, "AutoModelForCausalLM")
    requests = [Generate("The cat" + " is red" * n, 9 + n) for n in range(9)]
    batched, alone = (answer(load(folder, batch_size=size), requests) for size in (None, 1))
    assert [response.reply for response in batched] == [response.reply for response in alone]
    for request, response in zip(requests, batched, strict=True):
        ids = torch.tensor([plain.ids(request.text)])
        new = plain.model.generate(ids, max_new_tokens=40, do_sample=False)[0, ids.shape[1] :]
        assert response.reply
        assert plain.tokenizer.decode(new).startswith(response.reply.rstrip("\ufffd"))


@pytest.mark.parametrize(
    ("reply", "cut", "prediction", "correct", "partial"),
    [
        ("  a  ( b )\nMore.", True, "a ( b )", 1, False),
        ("<think>a ( c )</think>\na ( b )", False, "a ( b )", 1, False),
        ("a ( b ) AND", False, "a ( b ) AND", 0, False),
        ("A ( b )", False, "A ( b )", 0, False),
        ("", False, None, 0, False),
        ("quite another", True, "quite another", 0, False),
        ("a ( b", True, "a ( b", 0, True),
    ],
)
def test_a_reply_is_right_only_if_its_first_line_is_the_gold(
    make_task, scripted, reply, cut, prediction, correct, partial
):
    scripted.serves = (Generate,)
    scripted.respond = lambda requests: [
        {
            request: Response(request.text, (), None, None, "generation", reply=reply, truncated=cut)
            for request in requests
        }
    ]
    result, samples = run(make_task("claim,answer\nx,a ( b )\n", kind="generation", choices=None), "scripted")
    assert (samples[0]["prediction"], samples[0]["correct"], bool(result["partial"])) == (
        prediction,
        correct,
        partial,
    )
