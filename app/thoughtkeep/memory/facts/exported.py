"""The tables here that an export leaves out, and why."""

LEFT_OUT = {"succession": "Derived again from the thoughts."}
