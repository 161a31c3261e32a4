"""Translation that loses nothing, with any model on any engine.

A `passage` is cut into `tasks`, one for each sentence, with demands on its translation. The
network's `drafts` are checked against these. `rendering` tries again, `mending` puts in what is
still missing where `tracing` says that it belongs, and `placing` puts the tags back.
"""
