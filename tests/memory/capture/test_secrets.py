"""The secret gate. Secrets are built by concatenation, so that scanners do not flag this file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thoughtkeep.core.errors import Invalid
from thoughtkeep.memory.capture.secrets import NAME_STEP, mask_secrets, refuse_secrets

RANDOM = "q7Zr2LxV9" + "mKp4TnB8w" + "Yc3HdF6jS" + "g1AeU5oNi" + "0RtXvM2bQ"
HEX = "9fceb02d0ae598e95dc9" + "70b74767f19372d61af8"
UUID = "3f2b8c1e-7d4a-4e9b-a1c6-5d8e2f7a9b30"
PEM = "-----BEGIN RSA " + f"PRIVATE KEY-----\nMIIE{RANDOM}\n{RANDOM}\n-----END RSA " + "PRIVATE KEY-----"

SECRETS = [
    ("AWS access key", "use {} for the bucket", "AKIA" + "IOSFODNN7EXAMPLE"),
    ("credential assignment", "aws_secret_access_key = {}", "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY"),
    ("private key", "the key:\n{}\nkeep it", PEM),
    ("private key", '{{"private_key": "{}"}}', PEM.replace("\n", "\\n")),
    ("private key", "cut off: {} and so on", PEM.partition("\n-----END")[0]),
    ("GitHub token", "GH={}", "ghp_" + RANDOM[:36]),
    ("GitHub token", "({})", "github_pat_" + RANDOM + "_" + RANDOM),
    ("Slack token", "bot: {}", "xoxb-" + "1234567890-" + RANDOM[:24]),
    ("LLM provider key", "{}", "sk-" + RANDOM),
    ("LLM provider key", "钥匙是{}。", "sk-ant-" + "api03-" + RANDOM),
    ("LLM provider key", "{}", "hf_" + RANDOM[:34]),
    ("Google API key", "https://maps.example.com/?key={}", "AIza" + RANDOM[:35]),
    ("Thoughtkeep key", "mine is {}.", "tk_" + RANDOM[:41] + "-_"),
    ("Azure storage key", "AccountName=a;AccountKey={};EndpointSuffix=x", RANDOM + RANDOM[:41] + "=="),
    ("GCP service account", '{{"type": "service_account", "private_key_id": "{}"}}', HEX),
    ("JWT", "cookie {}", "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxMjM0In0." + RANDOM),
    ("connection string with a password", "postgres://app:{}@db.internal/app", "hunter2"),
    ("connection string with a password", "redis://:{}@cache:6379", "hunter2"),
    ("connection string with a password", "Server=db;User Id=sa;Password={};", "hunter2"),
    ("credential assignment", "api_key={}", "abc123def456"),
    ("credential assignment", "https://example.com/v1?api_key={}&page=2", HEX),
    ("credential assignment", '"apiKey": "{}"', UUID),
    ("credential assignment", "export DB_PASSWORD='{}'", "correct-horse-battery"),
    ("high-entropy credential", "The password for the staging box is {}.", RANDOM[:20]),
    ("high-entropy credential", "Authorization: Bearer {}", RANDOM),
    ("high-entropy credential", "my API key is {}", HEX),
    ("GitHub token", '"log": "signed in\\n{}"', "ghp_" + RANDOM[:36]),
    ("LLM provider key", "openai_{}", "sk-proj-" + RANDOM),
    ("PyPI token", "{}", "pypi-" + "AgE" + RANDOM * 2),
    ("SendGrid key", "{}", "SG." + RANDOM[:22] + "." + RANDOM[:43]),
    ("private key", "{}", "AGE-SECRET-" + "KEY-1" + (RANDOM * 2)[:58].upper()),
    ("connection string with a password", "postgres://app:{}@db/app", "%40hunter2"),
    ("connection string with a password", "postgres://app:{}@db/app", RANDOM[:9] + "/" + RANDOM[9:20]),
    ("credential assignment", "DB_PASS={}", RANDOM[:20]),
    ("credential assignment", "SECRET_KEY_BASE={}", HEX),
    ("credential assignment", "<password>{}</password>", RANDOM[:20]),
    ("high-entropy credential", "WEATHER_KEY={}", HEX),
    ("high-entropy credential", "The Mistral key is {}", RANDOM[:32]),
    ("high-entropy credential", "The API key for Mailgun is {}", HEX),
    ("high-entropy credential", "The token is {}", UUID),
    ("high-entropy credential", "api_key=“{}”", RANDOM[:32]),
    ("high-entropy credential", "Das Passwort ist {}", RANDOM[:20]),
    ("high-entropy credential", "密码是{}。", RANDOM[:20]),
]

ORDINARY = [
    "Buy milk",
    "I will call Mum on Sunday",
    "The locker code is 4711",
    "Wifi password: sunshine42",
    "The secret: patience, and a very hot oven",
    f"The token refresh bug was fixed in {HEX}",
    f"The secret store's id is {UUID}",
    f"Image sha256:{HEX}{HEX[:24]} needs a token",
    f"Reset the password at https://example.com/reset/{RANDOM}?token={RANDOM}",
    f"The password list is in docs.example.com/d/{RANDOM}",
    "The API key lives in /etc/app/k8s/v2/s3-a1.env",
    "private_key=~/.ssh/id_ed25519",
    'private_key="certs/server-2026.pem"',
    "api_key=<yours>",
    "api_key=YOUR_API_KEY_HERE",
    "password=$DB_PASSWORD",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    'api_key = os.environ["OPENAI_API_KEY"]',
    "client = Client(api_key=settings.openai_api_key, token=refreshToken)",
    "max_tokens=100000000 is too many",
    "postgres://app:${PASSWORD}@db/app, or postgres://user:password@localhost/db",
    "http://localhost:8080?email=ana@example.com and git@github.com:ana/app.git",
    "Keys look like sk-" + "x" * 40,
    "We use sk-learn-compatible-estimators-everywhere",
    "ASIAPACIFICMARKETING is the cost centre",
    "The token is checked by OAuth2AccessTokenRefreshHandlerV2",
    "The token expires 2026-03-01T10:15:30.123Z",
    "The file must start with -----BEGIN OPENSSH " + "PRIVATE KEY----- or ssh refuses it",
    f"Call at three: https://zoom.us/j/8412?pwd={RANDOM[::-1]}",
    "More tokens per second with Meta-Llama-3.1-8B-Q4_K_M than gpt-4o-mini-2024-07-18",
    "The token bug is in pod api-7d9f8b6c5d-x2k9q",
    "Secret rotated on i-0a1b2c3d4e5f67890",
    "The token fix is in src/auth/v2/OAuth2/x1",
    "self.token = access_token_v2\npassword = form.password1",
    f"The idempotency key is {UUID}, the row's key is {UUID}, and the cache key: {HEX}",
    f"My public key: {RANDOM[::-1]}",
    f"SECRET_ID={UUID} TOKEN_LIFETIME=86400000",
    "postgresql://app:DB_PASSWORD@db/app, password=%DB_PASSWORD% or api_key=sk-abc...xyz",
    "tk_messagebox_show_error_dialog_with_long_name",
    "password: 我把它写在厨房抽屉里的那个蓝色笔记本上了",
]


@pytest.mark.parametrize(("kind", "template", "secret"), SECRETS, ids=[row[0] for row in SECRETS])
def test_a_secret_is_refused_by_kind_and_never_echoed(kind, template, secret):
    with pytest.raises(Invalid) as refusal:
        refuse_secrets(template.format(secret))
    assert kind in refusal.value.detail
    assert secret not in refusal.value.detail


@pytest.mark.parametrize(("kind", "template", "secret"), SECRETS, ids=[row[0] for row in SECRETS])
def test_masking_keeps_all_but_the_secret(kind, template, secret):
    assert mask_secrets(template.format(secret)) == (template.format("[redacted]"), [kind])


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_notes_pass(text):
    refuse_secrets(text)
    assert mask_secrets(text) == (text, [])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([template.format(secret) for _, template, secret in SECRETS] + ORDINARY)))
def test_masked_text_passes_the_gate(pieces):
    masked, _ = mask_secrets("\n".join(pieces))
    refuse_secrets(masked)
    assert RANDOM[:20] not in masked.replace(f"/{RANDOM}", "").replace(f"?token={RANDOM}", "")


def test_a_credential_is_found_wherever_its_name_crosses_a_step():
    for lead in range(NAME_STEP - 20, NAME_STEP + 3):
        for name in ("db_pass", "encryption_key"):
            assert mask_secrets(f"{' ' * lead}{name}=hunter2hunter2")[0].endswith(f"{name}=[redacted]")
