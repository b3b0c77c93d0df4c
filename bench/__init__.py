"""Benchmarks. Run each as `python -m bench.<name>`; docs/benchmarks.md has the results."""
