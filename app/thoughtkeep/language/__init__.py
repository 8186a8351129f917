"""Words, sentences and dates: pure functions of text and a language."""
