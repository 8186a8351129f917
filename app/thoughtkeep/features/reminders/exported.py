"""The tables here that an export leaves out, and why."""

LEFT_OUT = {
    "push_key": "It ties a browser to this server.",
    "push_subscription": "It ties a browser to this server.",
    "reminder_sent": "A reminder whose time has passed does not fire.",
}
