"""The tables here that an export leaves out, and why."""

LEFT_OUT = {
    "interpretation": "Derived again from the thoughts.",
}
