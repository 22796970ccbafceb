"""Having a model make deliverables. docs/generating.md describes it.

Pages and commands use `systems`, `planning`, `estimates`, `controls`, `runs` and `missing`.
`jobs` loads the model libraries, so only a worker imports it.
"""
