"""What counts as a secret, and how it is taken out of text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nod.base.redaction import StreamRedactor, loses_secret, redact, redact_cut
from nod.base.secret_values import is_secret_variable, secrets_of

TOKEN = "ghp_0123456789abcdefghij"


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("GITHUB_TOKEN", TOKEN, TOKEN),
        ("AWS_SECRET_ACCESS_KEY", "/aB3/xyz+0123", "/aB3/xyz+0123"),
        ("PGPASSWORD", "hunter2", "hunter2"),
        ("MAIL_PASS", "qwzxplmnrtvbkjhg", "qwzxplmnrtvbkjhg"),
        ("npm_config__authToken", "a-b-c-d-e", "a-b-c-d-e"),
        ("VAULT_SECRET_ID", TOKEN, TOKEN),
        ("Authorization", f"Bearer {TOKEN}", TOKEN),
        ("DATABASE_URL", "postgres://me:p%40ssword@db/app", "p@ssword"),
        ("SENTRY_DSN", f"https://{TOKEN}@example.com/1", TOKEN),
        ("CHAT_WEBHOOK_URL", f"https://example.com/services/{TOKEN}", TOKEN),
        ("DEPLOY_KEY", f"-----BEGIN KEY-----\n{TOKEN}\n-----END KEY-----", TOKEN),
        ("API_KEY", 'a"b\\c-1234', 'a\\"b\\\\c-1234'),
    ],
)
def test_a_secret_is_known_by_its_name_or_its_place_in_a_url(name, value, secret):
    assert is_secret_variable(name, value)
    assert redact(f"<{secret}>", secrets_of([(name, value)])) == "<[secret]>"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NODE_ENV", "production"),
        ("GIT_AUTHOR_EMAIL", "dev@example.com"),
        ("MAX_TOKENS", "100000000"),
        ("TOKENIZERS_PARALLELISM", "not-at-all"),
        ("SSH_AUTH_SOCK", "/run/agent.1234"),
        ("PWD", "/gone/project-1"),
        ("KEYBOARD", "us-intl-1"),
        ("OAUTH_TOKEN_URL", "https://example.com/token"),
        ("STRIPE_PUBLISHABLE_KEY", TOKEN),
        ("GOOGLE_APPLICATION_CREDENTIALS", __file__),
        ("COMMIT", "0123456789abcdef0123456789abcdef01234567"),
    ],
)
def test_other_variables_are_no_secrets(name, value):
    assert not is_secret_variable(name, value)
    assert secrets_of([(name, value)]) == set()


@pytest.mark.parametrize("value", ["postgres", "Password", "DEVELOPMENT", "true", "4096", ""])
def test_an_ordinary_word_stays_in_other_text(value):
    secrets = secrets_of([("DB_PASSWORD", value), ("URL", f"db://me:{value}@host")])
    assert redact(f"MODE={value}, {value}", secrets) == f"MODE={value}, {value}"


@pytest.mark.parametrize("text", ["PGPASSWORD={}", 'PGPASSWORD="{}"', "{{'PGPASSWORD': '{}'}}"])
@pytest.mark.parametrize("password", ["sunshine", "481516"])
def test_a_plain_password_is_redacted_after_its_name(text, password):
    secrets = secrets_of([("PGPASSWORD", password), ("PASSWORD_HASHER", "scrypt")])
    assert redact(text.format(password), secrets) == text.format("[secret]")
    assert loses_secret(text.format(password).encode(), b"[secret]", secrets)
    assert redact("PASSWORD_HASHER=scrypt", secrets) == "PASSWORD_HASHER=scrypt"


@pytest.mark.parametrize(
    "url",
    [
        "postgres://app:{}@db:5432/app",
        "redis://:{}@cache",
        "https://{}@example.com/repo.git",
        "https://{}:password@example.com",
        "with url: /v1/models?key={} (Caused by",
        "https://example.com/a?b=1&api_key={}&c=2",
        '<a href="/a?b=1&amp;accessToken={}">',
        "https://example.com/a?X-Amz-Signature={}.",
    ],
)
def test_a_urls_secret_is_redacted_unseen(url):
    assert redact(url.format(TOKEN), ()) == url.format("[secret]")
    assert redact(url.format("[secret]"), ()) == url.format("[secret]")
    assert loses_secret(url.format(TOKEN).encode(), url.format("[secret]").encode(), ())
    for end in range(len(url) + len(TOKEN)):
        assert TOKEN[:3] not in redact_cut(url.format(TOKEN)[:end], ())


@pytest.mark.parametrize("password", ["swordfish", "p@ss:w0rd!", "$x9!", "a1"])
def test_whatever_stands_as_a_password_is_one(password):
    assert redact(f"db://me:{password}@host", ()) == "db://me:[secret]@host"


@pytest.mark.parametrize(
    "text",
    [
        "postgres://postgres:postgres@localhost/app",
        "postgres://user:your_password_here@localhost",
        "db://u:${PASSWORD}@h db://u:$PASS@h db://u:{password}@h db://u:%s@h db://u:****@h",
        "ssh://git@example.com:22/repo https://example.com/@scope/name",
        "http://localhost:3000?mail=a@example.com",
        "/a?key=name&token={token}&api_key=YOUR_API_KEY&sort_key=created_at&pageToken=Cg0123456789",
        "/search?q=secret-0123456789&author=someone-1234",
    ],
)
def test_templates_and_ordinary_urls_stay(text):
    assert redact(text, ()) == text


PIECES = [TOKEN, "ghp_", "é", " ", "/", "x://", "me:", "pw-12345", "@", "?key=", "&a=", "?", ":"]


@given(st.lists(st.sampled_from(PIECES)), st.integers(1, 25))
def test_where_a_stream_is_cut_makes_no_difference(pieces, size):
    data, redactor = "".join(pieces).encode(), StreamRedactor({TOKEN})
    text = "".join(redactor.feed(data[at : at + size]) for at in range(0, len(data), size))
    assert text + redactor.feed(b"", final=True) == redact(data.decode(), {TOKEN})


@pytest.mark.parametrize("text", ["Go on?", "Password:", "at http://localhost:3000/", "/a?b=c"])
def test_a_stream_does_not_hold_back_what_cannot_be_secret(text):
    assert StreamRedactor({TOKEN}).feed(text.encode()) == text
