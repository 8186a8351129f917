"""The tables here that an export leaves out, and why."""

LEFT_OUT = {
    "word": "Derived again from the thoughts.",
    "document": "Derived again from the thoughts.",
    "posting": "Derived again from the thoughts.",
    "section": "Read again from the files.",
    "gloss": "Derived again from the thoughts.",
    "gist": "Derived again from the thoughts.",
    "passage": "Derived again from the thoughts.",
}
