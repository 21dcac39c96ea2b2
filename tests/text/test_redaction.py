import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.text.redaction import redact, redact_source


def cases(name):
    return (Path(__file__).parent / name).read_text().splitlines()[1:]


@pytest.mark.parametrize("marked", cases("secrets.txt"))
def test_only_the_secret_goes_from_a_sentence(marked):
    expected = re.sub("«.*?»", "[redacted]", marked)
    assert redact(re.sub("[«»]", "", marked)) == expected == redact(expected)


@pytest.mark.parametrize("text", cases("no_secrets.txt"))
def test_decisions_about_keys_and_passwords_are_kept(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("Use {} for CI", "ghp_" + "a1B2" * 9),
        ("key {}.", "sk-proj-" + "Zx81" * 8),
        ("id {}", "AKIA" + "ABCD1234" * 2),
        ("postgres://app:{}@db.example.com/x", "s3cr@t"),
        ("The staging password is {}.", "hunter2"),
        ("the password for the admin account is {}", "swordfish"),
        ("DB_PASSWORD={}", "letmein"),
        ('{{"api_key": "{}"}}', "abc123def456"),
        ("Authorization: Bearer {}", "abcDEF123456789xyz"),
        ("export STRIPE_KEY={}", "sk_live_" + "4eC39HqLyjWD"),
        ("sign with {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY9zQ2mV8kT1"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "MIIEow"),
    ],
)
def test_secrets_are_redacted(template, secret):
    redacted = redact(template.format(secret))
    assert secret not in redacted and "[redacted]" in redacted
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "Passwords are hashed with argon2id.",
        "The password is hashed.",
        "The token is stored in GITHUB_TOKEN.",
        "Access tokens expire after 15 minutes.",
        "Set API_KEY=$API_KEY in CI.",
        "Fixed in 2ac89889f4cc330eabd50f295dcef02828522c69.",
        "See TestRunEnableWithStrategy2PreservesExistingSettings.",
        "The token limit is 8000.",
    ],
)
def test_talk_about_secrets_is_kept(text):
    assert redact(text) == text


def test_ordinary_code_is_shown_as_it_is():
    code = """
        if body.password == body.old_password:
            token = tokens[0]
        hashed_password = digest(body.password)
        connect(password=password, secret_key=settings.SECRET_KEY, token=token2)
        url = f"postgres://{user}:{password}@{host}/db"  # or scheme://user:pass@host
        password: str = Field(min_length=8)
        SECRET_KEY: str = "changethis"
        is_key = line == "-----BEGIN PRIVATE KEY-----"
        key = base64.b64decode(x509Cert.sha256)
    """
    assert redact_source(code) == code


@pytest.mark.parametrize(
    "marked",
    [
        'password = "«hunter2»"',
        'client = Client(api_key="«Qa8Zr2Lm5Tx9Vb3Ne7Hc»", retries=3)',
        "SECRET_KEY = '«django-insecure-7k!x(2m$q9_w#4zr)8v&n1c^p5b@t3h=j6f»'",
        "DB_PASSWORD=«Blue7Giraffe#»",
        "  token: «9c41e7b2a05d48f3b6a1d27e80c5f394»",
        'URL = "redis://default:«Zp3Xv81Mqa»@cache:6379"',
        "-----BEGIN PRIVATE KEY-----\n«MIIEvQIBADAN»\n«BgkqhkiG9w0B»\n-----END PRIVATE KEY-----",
    ],
)
def test_a_secret_goes_from_code_and_the_rest_stays(marked):
    assert redact_source(re.sub("[«»]", "", marked)) == re.sub("«.*?»", "[redacted]", marked)


PARTS = [
    "password",
    "key",
    " is ",
    " to ",
    "=",
    ": ",
    '"',
    "`",
    "\n",
    " ",
    "Xk93mQpL2z",
    "://",
    "@",
    ".",
]


@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=20).map("".join))
def test_redaction_only_replaces_and_keeps_every_line(text):
    for redacted in (redact(text), redact_source(text)):
        assert re.fullmatch(".+".join(map(re.escape, redacted.split("[redacted]"))), text)


@pytest.mark.parametrize("unit", ["a_", "a1", "Aa-", "a.", "key=", "://a:"])
def test_a_long_name_is_read_to_its_end(unit):
    text = f"The password check calls {unit * 100}~ and {unit * 3000}~"
    assert redact_source(text).startswith("The password check calls ")
