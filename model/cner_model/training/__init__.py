"""One training loop, and the settings and data that it is given."""

import os

# oneDNN keeps a kernel, with its buffers, for each shape of input. Nearly every batch has a new
# shape, and under bf16 every product goes through oneDNN, so its usual 1,024 fill memory.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
os.environ.setdefault("LRU_CACHE_CAPACITY", "1")
