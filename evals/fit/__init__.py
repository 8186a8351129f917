"""Fits the weights of recall, and measures what each signal is worth. See docs/benchmarks/recall.md."""
