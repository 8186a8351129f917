"""The tables here that an export leaves out, and why."""

LEFT_OUT = {
    "job": "Work that an import queues again.",
    "lane": "Work that an import queues again.",
}
