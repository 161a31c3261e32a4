"""What the user said earlier, and the reasoning that answers from it."""
