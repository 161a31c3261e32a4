"""Running a Transformer with CTranslate2. Nothing here imports PyTorch."""
