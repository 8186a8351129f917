"""The tables here that an export leaves out, and why."""

LEFT_OUT = {
    "account": "The manifest has its email, time zone and language.",
    "credential": "A way to sign in.",
    "link": "A way to sign in.",
    "allowance": "A count of recent requests.",
}
