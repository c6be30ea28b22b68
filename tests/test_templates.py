"""Templates read a label however it is spelled, keep words apart, and stay within their limits."""

import pytest

from grounded_bench import BenchError
from grounded_bench.tasks.allowance import Allowance
from grounded_bench.tasks.templates import guarded, render, render_cell
from grounded_bench.utils import limits
from grounded_bench.utils.text import stripped

IS_ONE = [
    "{{ 'Yes' if label == '1' else 'No' }}",
    "{{ 'No' if '1' != label else 'Yes' }}",
    "{{ 'Yes' if label in ['1'] else 'No' }}",
    "{{ 'No' if label not in ('1',) else 'Yes' }}",
    "{{ 'Yes' if label | lower == 'true' else 'No' }}",
    "{{ 'Yes' if label.strip() is eq '1' else 'No' }}",
    "{{ {'1': 'Yes'}.get(label, 'No') }}",
    "{{ {'1': 'Yes'}[label] | default('No') }}",
    "{% set words = {'1': 'Yes', '0': 'No'} %}{{ words[label] }}",
    "{{ 'Yes' if meta.label == '1' else 'No' }}",
    "{{ 'Yes' if [label] | select('eq', '1') | list else 'No' }}",
]


def written(template, **cells):
    values = guarded({name: stripped(cell) for name, cell in cells.items()})
    return render(template, values | {"meta": cells})


@pytest.mark.parametrize("template", IS_ONE)
def test_a_respelled_label_gives_the_gold_of_a_clean_one(template):
    cells = ["1", "1.0", "TRUE", "True", "0", "0.0", "FALSE"]
    assert [written(template, label=cell) for cell in cells] == ["Yes"] * 4 + ["No"] * 3


@pytest.mark.parametrize("template", IS_ONE)
@pytest.mark.parametrize("cell", ["", "NA", "yes", "WAHR", "1,0", "01"])
def test_a_missing_or_doubtful_label_is_an_error(template, cell):
    with pytest.raises(BenchError, match=f"is {repr(cell) if cell else 'empty'}, and is|is '{cell.lower()}'"):
        written(template, label=cell)


@pytest.mark.parametrize(
    ("test", "cell", "outcome"),
    [
        ("label == 'entailment'", "Entailment", "True"),
        ("label == 'entailment'", "neutral", "False"),
        ("label == 'yes'", "No", "False"),
        ("label == 'yes'", "maybe", "False"),
        ("label == '1'", "2", "False"),
        ("label != '' and label == 'x'", "", "False"),
        ("label == 'x' or label == 'NA'", "NA", "True"),
        ("label == ''", "NA", "False"),
        ("label == 'a' and label != 'A'", "A", "False"),
        ("label[0] == 'a'", "Apple", "False"),
        ("'1' in label", "no digits", "False"),
        ("label.startswith('1')", "TRUE", "True"),
        ("label == other", "1.0", "True"),
        ("'Yes' if label == 'yes' else 'No'", "Yes", "Yes"),
    ],
)
def test_what_a_template_names_decides_how_a_cell_is_read(test, cell, outcome):
    assert written(f"{{{{ {test} }}}}", label=cell, other="1") == outcome


@pytest.mark.parametrize(
    ("test", "cell", "message"),
    [
        ("label == 'entailment'", "", "'label' is empty"),
        ("label.startswith('ent')", "", "'label' is empty"),
        ("label == 'yes'", "TRUE", "'label' is 'TRUE'"),
        ("label == '1.1'", "1.10", "'label' is '1.10'"),
        ("label == other", "", "'label' is '' and 'other' is 'cat'"),
        ("label == other", "Cat", "'label' is 'Cat' and 'other' is 'cat'"),
        ("label | trim == 1", "1", "cells are text"),
        ("{1: 'Yes'}.get(label, 'No')", "1", "cells are text"),
        ("label is true", "true", "cells are text"),
        ("'Yes' if label | lower else 'No'", "FALSE", "cells are text"),
        ("'Yes' if meta.label else 'No'", "0", "cells are text"),
        ("label | float > 4", "nan", "'nan' is no number"),
    ],
)
def test_a_test_that_would_be_false_for_the_wrong_reason_is_an_error(test, cell, message):
    with pytest.raises(BenchError, match=message):
        written(f"{{{{ {test} }}}}", label=cell, other="cat")


def test_a_field_is_as_careful_as_a_cell():
    with pytest.raises(BenchError, match="cells are text"):
        render("{{ 'Yes' if true_one else 'No' }}", {"true_one": render_cell("{{ 1 == 2 }}", {})})


@pytest.mark.parametrize(
    ("template", "left", "right", "expected"),
    [
        ("{{ left }}{{ right }}", "He flew", " home.", "He flew home."),
        ("{{ left }}{{ right }}", "Well, ", " go.", "Well, go."),
        ("{{ left }}{{ right }}", "He said", ' "go"', 'He said "go"'),
        ("{{ left }}{{ right }}", "Why?\n", "So.", "Why?\nSo."),
        ("{{ left ~ right }}", "a ", "b", "a b"),
        ("{{ left + right }}", "a", " 5", "a 5"),
        ("{{ [left, right] | join }}", "a", " b", "a b"),
        ("{{ '{}{}'.format(left, right) }}", "a", " b", "a b"),
        ("{{ left | upper }}{{ right | clause }}", "so", " The end.", "SO the end"),
        ("{{ left }}{{ right | trim }}", "a", " b", "ab"),
        ("{{ left }}{{ right }}", "walk", "ed", "walked"),
        ('Is "{{ left }}" {{ right }}?', " a ", " b ", 'Is "a" b?'),
        ("{{ left }}/x_{{ right }}.png", " a ", " 7 ", "a/x_7.png"),
    ],
)
def test_stripping_a_cell_never_joins_two_words(template, left, right, expected):
    assert written(template, left=left, right=right) == expected


LONG = "{% set s = 'x' * 99999 %}"


@pytest.mark.parametrize(
    "template",
    [
        LONG + "{% for a in s %}{% for b in s %}{% endfor %}{% endfor %}",
        LONG + "{% for a in s %}{% for b in s if false %}{% endfor %}{% endfor %}",
        LONG + "{% for a in s %}{% if 'y' in s %}{% endif %}{% endfor %}",
        LONG + "{% set all %}{% for a in s %}{{ s }}{% endfor %}{% endset %}",
        "{% macro f(n) %}{% if n %}{% set a = [f(n - 1), f(n - 1)] %}{% endif %}{% endmacro %}{{ f(50) }}",
        "{% set s = 'ab' %}" + "{% set s = s ~ s %}" * 25,
        "{% set s = [1] %}" + "{% set s = s + s %}" * 25,
        "{% set s = [1] %}" + "{% set s = [s, s] %}" * 25 + "{{ s | string | length }}",
        "{% set n = 99 %}" + "{% set n = n * n %}" * 20,
        LONG + "{{ s | replace('x', s[:999]) | length }}",
        LONG + "{{ s[:999].join(s) | length }}",
        LONG + "{{ s[:999] | map('center', 99999) | list | length }}",
        "{{ ('%99999999s' % 'a') | length }}",
        "{{ '{:99999999}'.format('a') | length }}",
        "{{ [1] | batch(99999999, 0) | first | length }}",
    ],
    ids=lambda template: template[-40:],
)
def test_a_template_is_stopped_before_it_takes_much_time_or_memory(template):
    with pytest.raises(BenchError, match="over the limit of"):
        render(template, {})


@pytest.mark.parametrize(
    ("limit", "template", "message"),
    [
        ("TASK_TEXT_BYTES", "{{ 'x' * 9000 }}", "of long texts in all"),
        ("TASK_STEPS", "{% for a in 'x' * 900 %}{% endfor %}", "50,000 steps in all"),
    ],
)
def test_many_modest_renderings_are_limited_between_them(monkeypatch, limit, template, message):
    monkeypatch.setattr(limits, limit, 50_000)
    with Allowance():
        for _ in range(1000):
            render("{{ 'x' * 100 }}", {})
        render(template, {})
        with pytest.raises(BenchError, match=message):
            [render(template, {}) for _ in range(100)]


def test_ordinary_jinja_still_works():
    template = (
        "{% macro line(n, text) %}{{ '%02d' % n }}. {{ text | title }}{% endmacro %}"
        "{% for each in options | sort if each != 'b' %}{{ line(loop.index, each) }}"
        "{{ '; ' if not loop.last else '!' }}{% endfor %}"
        "{% filter upper %} {{ '{:,}'.format(12000) }}x{% endfilter %}"
    )
    assert render(template, {"options": ["c", "b", "a"]}) == "01. A; 02. C! 12,000X"
