"""Reading Marian, M2M100 and NLLB checkpoints in the layout of Hugging Face's Transformers."""
