"""Passwords that people make up, as a hook would send them."""

import pytest

from thoughtkeep.cli.hooks.turns import sendable

PLACES = [
    "the db password is {}",
    "The staging db password is {}.",
    "The password for the test user is now {}, so use it.",
    "The password for the read replica on db.example.org is still {} and it works",
    "The password we use on staging is just {}",
    "the password's {}",
    "The password should be {} on staging.",
    "The password (for staging) is {}",
    "The password is:\n{}",
    "The password is the same as before: {}",
    "The password is in Vault, but it's {} anyway.",
    "Forgot the password? It is {}.",
    "I changed the admin password to {} yesterday.",
    "The password was reset to {}.",
    "The password is set to {}",
    "I changed the password from {} to {}.",
    "Log in as admin with password {} first",
    "db pw {}",
    "user admin, pass {}",
    "user: admin pass: {}",
    "Use {} as the password.",
    "{} is the root password for staging",
    "login with admin / {}",
    "Log in to Grafana with ana@example.org/{} and look",
    "Sign in as admin with {}.",
    "The credentials are ana:{}",
    "creds for staging: deploy/{}",
    "The credentials for staging are deploy and {}.",
    "On staging use root / {}",
    "Passwort lautet {}",
    "Das Datenbankpasswort für den Testserver ist jetzt {}.",
    "Ich habe das Kennwort auf {} geändert.",
    "Melde dich mit admin / {} an",
    "Nimm {} als Passwort.",
    "password: {}",
    "**Password:** {}",
    "password: `{}`",
    "The password is “{}”.",
    "DB_PASSWORD is {}",
    "The API token is {}.",
    "The webhook secret is {} for now",
    "The wifi key is {}",
    "Set DB_PASSWORD={} and pass --password {} to it",
    "Use mysql -u root -p{} on staging",
    "Use curl -u admin:{} for the check",
    "Run sshpass -p {} ssh box, then redis-cli -a {} ping",
    "Run CREATE USER app IDENTIFIED BY '{}' first",
]
TALK = [
    "the password is stored in Vault",
    "the token is rotated weekly",
    "The refresh token is httpOnly,  and PASSWORD_MIN_LENGTH=12.",
    "The password hash moved to argon2id. The port is db5433.",
    "The first pass is slower, and the backward pass is fused.",
    "The password is provisioned by Terraform.",
    "The password is never logged, and the token is always sent in a header.",
    "Passwords use argon2, and a password is hashed before it is logged.",
    "A password is 12 characters or more.",
    "The password must be at least twelve characters long.",
    "The password is in `.env`, and the admin password is `DB_PASSWORD` or password=$SECRET.",
    "The password lives in 1Password.",
    "Never log the `password` field, or call password_reset2() from a view.",
    "The password reset page is broken because the token is expired.",
    "The login fails when the password is empty or the password is too long.",
    "Never send the password to Sentry.",
    "The token is valid for an hour, and the refresh token is single-use.",
    "The token bucket is refilled every second.",
    "We offer login with Google/GitHub, and sign in with email/password.",
    "The login code is in src/auth, and the user routes are api/v1/users.",
    "The check failed because the token's clock skew is zero, and tests pass only when TZ is set to UTC.",
    "It reads the token at startup and the file is clean.",
    "All tests pass now, so pin the version.",
    "Das Passwort ist im Vault gespeichert, und das Token wird wöchentlich rotiert.",
    "Das Passwort ist abgelaufen.",
    "Run docker with -u 1000:1000 and mkdir -pv out.",
]


@pytest.mark.parametrize("text", PLACES)
def test_a_password_that_a_person_made_up_is_masked(text):
    masked = text.replace("{}", "[redacted]")
    for password in ("sunflower", "Sonnenblume", "changeme", "cat", "hunter22", "Tr0ub4dor&3", "sun.day!"):
        assert sendable(text.replace("{}", password)) == masked
    assert sendable(masked) == masked, "the server masks again"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("The passphrase is {}, as before.", "correct horse battery staple"),
        ("The password is '{}' on staging.", "in the garden"),
        ("The password is {}.", "password"),
        ("The password is {}.", "secret"),
        ("The password is {}.", "$unflower"),
        ("The password is {} on staging.", "enchanted"),
        ("Log in with admin/{}", "password"),
        ("Log in with test/{}", "test"),
        ("The PIN is {}.", "4711"),
        ("the password for staging and prod is {}", "hunter22"),
        ("the password for staging and prod is '{}'", "sunflower"),
        ("Bump the password to {}", "Hunter22!"),
        ("The password is {}).", "hunter(2024"),
        ("Set DB_PASSWORD_PROD={} there", "Hunter22"),
    ],
)
def test_what_is_in_doubt_is_masked(text, value):
    assert sendable(text.format(value)) == text.format("[redacted]")


def test_a_second_space_hides_no_password():
    assert sendable("the password  is \t sunflower") == "the password is [redacted]"


@pytest.mark.parametrize("text", TALK)
def test_talk_of_passwords_stays(text):
    assert sendable(text) == text
