"""The tables here that an export leaves out, and why."""

LEFT_OUT = {
    "oauth_client": "A way to sign in.",
    "oauth_grant": "A way to sign in.",
    "oauth_secret": "A way to sign in.",
    "sso_identity": "A way to sign in.",
}
