"""Where the `api` backend sends keys, and that no secret comes back out."""

import base64
import logging
from urllib.parse import quote

import pytest

from grounded_bench import BenchError
from grounded_bench.cli import main
from grounded_bench_api.credentials import Credentials
from grounded_bench_api.options import ApiOptions
from servers import chat_reply, error

KEY = "lab-Xk29-fj40-Pq81-zz73-Lm55-aB06"
ACCOUNT = {
    "OPENAI_API_KEY": KEY,
    "OPENAI_ORG_ID": "org-ours",
    "OPENAI_PROJECT_ID": "proj-ours",
    "OPENAI_CUSTOM_HEADERS": "X-Pass: gate-ours",
}


@pytest.fixture
def account(monkeypatch):
    for name, value in (ACCOUNT | {"OPENAI_ADMIN_KEY": "admin-ours"}).items():
        monkeypatch.setenv(name, value)


def test_the_openai_account_goes_to_no_other_address(api, account, monkeypatch):
    with pytest.raises(BenchError, match=r"none was sent.*api_key_env=NAME"):
        api.run(lambda body: error(401))
    monkeypatch.setenv("OPENAI_BASE_URL", api.url.replace("/v1", "/another/v1"))
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Pass: gate-ours\nauthorization: Bearer ours")
    api.run()
    monkeypatch.setenv("THEIR_KEY", "their-own-key")
    with pytest.raises(BenchError, match=r"refused the key \(401\). Check THEIR_KEY"):
        api.run(lambda body: error(401), api_key_env="THEIR_KEY")
    assert api.keys == {"Bearer none", "Bearer their-own-key"}
    assert not [headers for headers in api.headers if "ours" in headers or KEY in headers]


@pytest.mark.parametrize("named", [False, True])
def test_the_openai_account_goes_to_openai_base_url(api, account, monkeypatch, named):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{api.url}/")
    api.run(base_url=api.url if named else None)
    assert all(value.lower() in headers.lower() for value in ACCOUNT.values() for headers in api.headers)


@pytest.mark.parametrize(
    ("base_url", "key"),
    [
        (None, KEY),
        ("https://eu.api.openai.com/v1", KEY),
        ("http://api.openai.com/v1", ""),
        ("https://api.openai.com.example.org/v1", ""),
        ("https://api.openai.com@example.org/v1", ""),
    ],
)
def test_only_openai_itself_counts_as_openai(account, base_url, key):
    """This reads the configuration and sends nothing."""
    assert Credentials(ApiOptions(model="m", base_url=base_url)).key == key


def test_a_malformed_key_or_address_is_refused_unquoted(api, monkeypatch):
    with pytest.raises(BenchError, match="no valid host and port"):
        api.run(base_url="http://127.0.0.1:PORT/v1")
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n{KEY}")
    with pytest.raises(
        BenchError, match=r"^OPENAI_API_KEY holds a space, a line break or a character that no key has\.$"
    ):
        api.run(api_key_env="OPENAI_API_KEY")
    assert not api.seen


def test_no_secret_reaches_a_file_or_the_screen(api, make_task, monkeypatch, capsys, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("LAB_PASS", KEY)
    signature, login = "a/b+c=d/e+f=g/h", base64.b64encode(b"me:p@ss w0rd").decode()
    url = api.url.replace("//", "//me:p%40ss%20w0rd@") + f"?sig={quote(signature, safe='')}&pin=7q3z"
    flags = ["--tasks", "kitchen", "--model", "api", "--include_path", str(make_task()), "--model_args"]
    spellings = [KEY[:20], KEY[-14:], "p@ss w0rd", login, signature, quote(signature, safe="")]
    leaks = " ".join(spellings)
    outcomes = [
        *((error(status, f"{leaks} 7q3z"), 1) for status in (400, 401, 403, 500)),
        (error(403, f"Incorrect key: {KEY[:5]}*****{KEY[-4:]}"), 1),
        (error(403, "x" * 590 + KEY), 1),
        ((200, leaks.encode(), {}), 1),
        (chat_reply(finish=leaks), 1),
        (chat_reply(leaks, model=f"served {KEY}"), 0),
    ]
    for outcome, status in outcomes:
        api.answer = lambda body, outcome=outcome: outcome
        assert main([*flags, f"model=m,base_url={url},api_key_env=LAB_PASS,max_attempts=1"]) == status
    for slip in ("api_key={}", "API-KEY={}", "{}", "revision={}", 'extra_body={{"api_key": "{}"}}'):
        assert main([*flags, f"model=m,base_url={api.url},api_key_env=LAB_PASS,{slip.format(KEY)}"]) == 1
    for slip in (KEY, "QWERTY0123456789ASDF"):
        assert main([*flags, f"model=m,base_url={api.url},api_key_env={slip}"]) == 1
    assert api.keys == {f"Basic {login}"}
    assert all(quote(signature, safe="") in path for path in api.paths)
    everything = "".join([*capsys.readouterr(), caplog.text]).encode()
    everything += b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    secrets = [*spellings, KEY[:5], KEY[-4:], "7q3z", "QWERTY"]
    assert not [secret for secret in secrets if secret.encode() in everything]


def test_a_word_that_a_placeholder_key_holds_stays_in_a_reply(api, monkeypatch):
    monkeypatch.setenv("LOCAL_KEY", "sk-no-key-required")
    _, samples = api.run(lambda body: chat_reply("No, it is not required."), api_key_env="LOCAL_KEY")
    assert samples[0]["reply"] == "No, it is not required."
