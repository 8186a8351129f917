"""The benchmark of files: docs/benchmarks/files.md has the method."""
