"""The tables here that an export leaves out, and why."""

LEFT_OUT = {
    "activity": "A log of requests.",
}
