"""The tables here that an export leaves out, and why."""

LEFT_OUT = {
    "llm_choice": "It holds providers' keys.",
    "llm_usage": "A log of calls.",
    "llm_failure": "A log of calls.",
    "llm_record": "A model earns it anew.",
}
