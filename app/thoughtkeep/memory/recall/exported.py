"""The tables here that an export leaves out, and why."""

LEFT_OUT = {
    "recall_trace": "Learnt again from use.",
    "recall_tuning": "Learnt again from use.",
}
