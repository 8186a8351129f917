"""Quality, speed and fault benchmarks, run through the public API of a real server. See docs/evals.md."""
