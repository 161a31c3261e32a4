"""Facts from outside the conversation, and the reasoning that answers from them."""
